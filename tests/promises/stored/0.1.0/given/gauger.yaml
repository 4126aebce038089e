cluster: north
timezone: Europe/Oslo
currency: EUR
prices:
  - {per_hour: 1}
  - {model: h100, per_hour: 4}
  - {model: h100, from: 2026-02-01, per_hour: 3.50}
  - {partition: debug, per_hour: 0}
  - {qos: high, per_hour: 5}
findings: {least_hours: 0}
max_power: 300
interval: 500ms
ship_interval: 1s
snapshot_interval: 1s
hami_root: hami
profile: {thresholds: {gpu_util_ratio: 0.4, min_seconds: 0.1}}
