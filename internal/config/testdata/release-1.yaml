# Every key of the first release. This file is never remade: every later one must read it alike.
listen: 0.0.0.0:7470
data: data
map: maps/ops.map
url: https://flowhall.example.org
tls: {cert: cert.pem, key: key.pem}
behind_proxy: true
interfaces: [eth1, eth2]
promiscuous: no
tunnels: on
collect: ":2055"
nats:
  url: tls://broker.example.org:4222
  sites: [oslo, bergen]
  credentials: server.creds
  ca: ca.pem
  cert: client.pem
  key: client-key.pem
  stream_size: 8GiB
  stream_age: 2w
  replicas: 5
sensor: {site: oslo, spool_size: 500MB}
inventory: inventory.csv
mmdb: [asn.mmdb]
reverse_dns: true
uplink: 2.5 Gbit/s
detectors:
  off: [saturation]
  allow: [10.0.9.5]
  unused: [10.9.0.0/16]
webhooks:
  - {name: ops, url: "https://chat.example.org/hook", format: slack, kinds: [flood], events: [opened, acknowledged]}
  - {name: edge, url: "https://fw.example.org/flowhall", secret: not a secret, events: none}
blocking:
  backend: webhook
  webhook: edge
  approvals: 3
  protect: [192.0.2.1]
  widest_ipv4: 20
  widest_ipv6: 40
  longest: 1d12h
exports:
  allow: [192.0.2.0/24]
  keep_duplicates: true
  exporters:
    - {address: 192.0.2.1, sampling_rate: 1_000, out_counters_are_reverse: true}
recording:
  keyframe_interval: 90s
  rotate_every: 30m
  keep_for: 14d
  keep_size: 1.5GiB
  keep_tagged: 0
limits: {subnets: 100, hosts: 200, flows: 300, flow_idle: 10s, host_idle: 2m}
show:
  size: {metric: disk, min: 1, max: 2}
  spin: {metric: load, min: 0.5, max: 4}
  bounce: {metric: cpu, min: 50, max: 100}
  colour: {metric: heat, min: -10, max: 90}
