#!/bin/sh
set -e
[ "$1" = configure ] || exit 0

systemd-sysusers flowhall.conf
if [ -z "$2" ]; then
  # The settings may hold secrets, and `flowhall user add` needs the folder's owner.
  chgrp flowhall /etc/flowhall/flowhall.yaml
  install -d -o flowhall -g flowhall -m 0750 /var/lib/flowhall
  cat <<TEXT
Name a source in /etc/flowhall/flowhall.yaml, and then:
  sudo flowhall user add admin --role admin --data /var/lib/flowhall
  sudo systemctl enable --now flowhall
TEXT
fi
if [ -d /run/systemd/system ]; then
  systemctl daemon-reload
  systemctl try-restart flowhall.service flowhall-sensor.service
fi
