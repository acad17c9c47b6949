package main

import (
	"cmp"
	"runtime/debug"
	"strings"
)

// version is set when a release is linked.
var version string

// programVersion falls back on the module's version, which go install knows.
func programVersion() string {
	if build, ok := debug.ReadBuildInfo(); ok && version == "" && build.Main.Version != "(devel)" {
		version = strings.TrimPrefix(build.Main.Version, "v")
	}
	return cmp.Or(version, "development")
}
