#!/bin/sh
# The recordings and their user stay, also after a purge.
set -e
if [ "$1" = remove ] && [ -d /run/systemd/system ]; then
  systemctl disable --now flowhall.service flowhall-sensor.service
fi
