#!/usr/bin/env bash
# Writes to a file the licences of all that a release holds: Go, the modules that
# are linked on any system, and the packages of the browser client.
set -euo pipefail
shopt -s nocaseglob

show() {
  local name=$1 folder=$2 found=
  for file in "$folder"/{LICEN[CS]E,COPYING,NOTICE,PATENTS}*; do
    [ -f "$file" ] || continue
    printf '==== %s (%s)\n\n%s\n\n' "$name" "${file##*/}" "$(cat "$file")"
    found=yes
  done
  [ -n "$found" ] || { echo "$name has no licence file" >&2; exit 1; }
}

mkdir -p "$(dirname "$1")"
{
  show "Go $(go env GOVERSION)" "$(go env GOROOT)"
  for system in linux darwin windows; do
    GOOS=$system CGO_ENABLED=0 go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}} {{.Dir}}{{end}}{{end}}' ./cmd/flowhall
  done | sort -u | while read -r module folder; do show "$module" "$folder"; done
  # esbuild only builds the client.
  npm --prefix web ls --omit=dev --all --parseable | grep node_modules/ | grep -v esbuild | sort -u |
    while read -r folder; do show "${folder##*node_modules/}" "$folder"; done
} >"$1"
