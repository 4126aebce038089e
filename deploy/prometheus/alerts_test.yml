# promtool test rules alerts_test.yml
rule_files: [alerts.yml]

tests:
  - name: a failure pages after a minute, until it clears
    interval: 1m
    input_series:
      - {series: 'gauger_device_health{node="n1",vendor="nvidia",index="0",state="failure"}', values: 0 1 1 1 0}
      - {series: 'gauger_device_health{node="n1",vendor="nvidia",index="1",state="warning"}', values: 1x4}
    alert_rule_test:
      - {alertname: GaugerDeviceFailed, eval_time: 1m, exp_alerts: []}
      - alertname: GaugerDeviceFailed
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, node: n1, vendor: nvidia, index: "0", state: failure}
            exp_annotations: {summary: "nvidia 0 on n1 has failed; see `gauger health` there"}
      - {alertname: GaugerDeviceFailed, eval_time: 4m, exp_alerts: []}

  - name: an agent or a hub that is down pages, and another target does not
    interval: 1m
    input_series:
      - {series: 'gauger_build_info{job="gpus",instance="a",node="n1"}', values: 1 stale}
      - {series: 'up{job="gpus",instance="a"}', values: 1 0x30}
      - {series: 'gauger_build_info{job="gpus",instance="b",node="n2"}', values: 1x30}
      - {series: 'up{job="gpus",instance="b"}', values: 1x30}
      - {series: 'up{job="web",instance="c"}', values: 0x30}
      - {series: 'gauger_build_info{job="hub",instance="h"}', values: 1 stale}
      - {series: 'up{job="hub",instance="h"}', values: 1 0x30}
    alert_rule_test:
      - {alertname: GaugerAgentDown, eval_time: 5m, exp_alerts: []}
      - alertname: GaugerAgentDown
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: critical, job: gpus, instance: a, node: n1}
            exp_annotations: {summary: "The agent on n1 does not answer, so its devices are not watched"}
          - exp_labels: {severity: critical, job: hub, instance: h}
            exp_annotations: {summary: "The hub at h does not answer"}

  - name: a warning that lasts is told
    interval: 1m
    input_series:
      - series: 'gauger_device_incident{node="n1",vendor="nvidia",index="0",rule="thermal_slowdown",severity="warning"}'
        values: 1x6
      - series: 'gauger_device_incident{node="n1",vendor="nvidia",index="1",rule="pcie_replays",severity="warning"}'
        values: 1 1 stale
    alert_rule_test:
      - {alertname: GaugerDeviceWarning, eval_time: 4m, exp_alerts: []}
      - alertname: GaugerDeviceWarning
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, node: n1, vendor: nvidia, index: "0", rule: thermal_slowdown}
            exp_annotations: {summary: nvidia 0 on n1 has the incident thermal_slowdown}

  - name: the first hardware XID is told for a quarter of an hour
    interval: 1m
    input_series:
      - {series: 'gauger_device_xid_last_timestamp_seconds{node="n1",index="0",xid="79"}', values: _ _ 120x20}
    alert_rule_test:
      - {alertname: GaugerHardwareXid, eval_time: 1m, exp_alerts: []}
      - alertname: GaugerHardwareXid
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: warning, node: n1, index: "0", xid: "79"}
            exp_annotations: {summary: GPU 0 on n1 had XID 79}
      - {alertname: GaugerHardwareXid, eval_time: 17m, exp_alerts: []}

  - name: a collector that keeps failing is told
    interval: 1m
    input_series:
      - {series: 'gauger_collector_up{node="n1",collector="ledger"}', values: 0x6}
      - {series: 'gauger_collector_up{node="n1",collector="slurm"}', values: 0 0 1x4}
    alert_rule_test:
      - {alertname: GaugerCollectorDown, eval_time: 4m, exp_alerts: []}
      - alertname: GaugerCollectorDown
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, node: n1, collector: ledger}
            exp_annotations: {summary: "ledger fails on n1; see `gauger doctor` there"}

  - name: an idle holder is told, and one that works or is not measured is not
    interval: 1m
    input_series:
      - {series: 'gauger_owner_share_ratio{node="n1",vendor="ascend",index="0",user="idle"}', values: 1x61}
      - {series: 'gauger_owner_utilization_ratio{node="n1",vendor="ascend",index="0",user="idle"}', values: 0x61}
      - {series: 'gauger_owner_share_ratio{node="n1",user="bursty"}', values: 1x61}
      - {series: 'gauger_owner_utilization_ratio{node="n1",user="bursty"}', values: 0x30 0.9 0x30}
      - {series: 'gauger_owner_share_ratio{node="n1",user="unmeasured"}', values: 1x61}
      - {series: 'gauger_owner_share_ratio{node="n2",vendor="ascend",index="1",namespace="a",pod="b"}', values: 1x61}
      - {series: 'gauger_owner_utilization_ratio{node="n2",vendor="ascend",index="1",namespace="a",pod="b"}', values: 0x61}
    alert_rule_test:
      - {alertname: GaugerIdleHolder, eval_time: 59m, exp_alerts: []}
      - alertname: GaugerIdleHolder
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: info, node: n1, vendor: ascend, index: "0", user: idle}
            exp_annotations: {summary: idle has held ascend 0 on n1 idle for an hour}
          - exp_labels: {severity: info, node: n2, vendor: ascend, index: "1", namespace: a, pod: b}
            exp_annotations: {summary: The pod a/b has held ascend 1 on n2 idle for an hour}

  - name: a power cap and an application's XIDs raise nothing
    interval: 1m
    input_series:
      - {series: 'gauger_device_health{node="n1",state="warning"}', values: 1x90}
      - {series: 'gauger_device_health{node="n1",state="failure"}', values: 0x90}
      - {series: 'gauger_device_incident{node="n1",rule="power_cap",severity="warning"}', values: 1x90}
      - {series: 'gauger_device_xid_last_timestamp_seconds{node="n1",xid="13"}', values: 0+60x90}
      - {series: 'gauger_device_xid_last_timestamp_seconds{node="n1",xid="31"}', values: 0+60x90}
      - {series: 'gauger_device_xid_last_timestamp_seconds{node="n1",xid="45"}', values: 0+60x90}
    promql_expr_test:
      - {expr: "count_over_time(ALERTS[2h])", eval_time: 90m, exp_samples: []}
