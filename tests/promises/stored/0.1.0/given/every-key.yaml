ledger: books.db
socket: own.sock
listen: ["127.0.0.1:0", "unix:other.sock"]
token_file: token
tls_certificate_file: own.crt
tls_key_file: own.key
tls_authority_file: ca.crt
interval: 2s
node_name: gpu01
cluster: north
slurm: off
slurm_poll_interval: 5s
shards_per_gpu: 4
proc_root: /proc
sys_root: /sys
kubernetes: true
kubeconfig: kubeconfig
kubelet_root: kubelet
user_label: site/user
account_label: site/account
owner_labels: pod
hami_root: hami
hami_metrics: 127.0.0.1:0
node_condition: on
node_taint: off
slurm_drain: false
timezone: Europe/Oslo
currency: EUR
kernel_log: off
xid_classes: {109: application, 94: failure, 63: warning}
xid_warning_quiet: 5m
xid_failure_quiet: 12h
max_retired_pages: 20
max_temperature: 90
max_power: 700
dcgm_counters: default
dcgm_host_label: hostname
dcgm_routes: open
hub: https://hub.example.org:9456
ship_token_file: ship-token
ship_interval: 30s
snapshot_interval: 10s
ship_tls: optional
smtp_url: smtp://mail.example.org:587
smtp_user: reports
smtp_password_file: password
smtp_tls: optional
mail_from: from@example.org
mail_to: ["one@example.org", "two@example.org"]
alertmanager_url: http://alerts.example.org:9093
alertmanager_token_file: token
webhook_url: https://hook.example.org/in
webhook_url_file: hook-url
webhook_token_file: token
send_authority_file: ca.crt
send_attempts: 2
send_backoff: 1s
send_timeout: 10s
notice_domain: example.org
notice_addresses: {u1: one@example.org, root: off}
notice_gap: 3d
prices:
  - {model: a100, partition: batch, qos: high, from: 2026-07-01, per_hour: 1.90}
findings:
  shortest_job: 20m
  least_hours: 0.5
  idle_ratio: 0.02
  never_used_after: 2h
  gone_idle_after: 3h
  low_use_ratio: 0.15
  slice_headroom_ratio: 0.1
  exempt:
    - {cluster: north, user: "u*", account: [a, b], namespace: ml, partition: debug, qos: low, job_name: "jupyter*"}
    - shorter_than: 8h
      kind: [no_share, device_fault, gang_wait, never_used, unused_devices, gone_idle, oversized, low_use]
profile:
  interval: 500ms
  levels: [process, user, system]
  collectors:
    cpu: {enabled: true}
    memory: {interval: 1s}
    io: {interval: 1s}
    network: off
    gpu: {interval: 2s}
    pss: {interval: 10s}
    in_c: {library: collector.so, options: {level: 42}, enabled: false}
    in_python: {python: "collector.py:Tank", enabled: false}
  thresholds:
    cpu_ratio: 0.6
    memory_ratio: 0.7
    gpu_util_ratio: 0.7
    gpu_memory_ratio: 0.7
    gpu_alloc_min_mem_gb: 0.2
    gpu_util_idle_threshold: 0.1
    gpu_alloc_min_fraction: 0.6
    min_seconds: 2
    min_fraction: 0.6
    one_thread_ratio: 0.9
    io_min_mb_per_second: 20
    io_burst_mb_per_second: 60
    io_min_calls_per_second: 60
    gpu_starved_ratio: 0.5
    throttled_ratio: 0.3
    uneven_ratio: 0.4
  plots:
    default_subsets: [cpu, cpu_all, mem, io, gpu, gpu_all, network, own]
    subsets:
      own:
        one: {type: single_series, column: memory, title: Memory, unit: GB, scale: 1, ylim: [0, 100], label: Used}
        band: {type: summary_series, columns: [cpu_util_min, cpu_util_avg, cpu_util_max]}
        each: {type: multi_series, prefix: gpu_util_}
        some: {type: composite_series, series: [{column: io_read, label: Read, color: steelblue, width: 2}]}
