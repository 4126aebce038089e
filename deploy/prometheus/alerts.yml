# Alerts on the series of gauger's agent. Only `critical` is meant to wake somebody.
groups:
  - name: gauger
    rules:
      - alert: GaugerDeviceFailed
        expr: gauger_device_health{state="failure"} == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.vendor }} {{ $labels.index }} on {{ $labels.node }} has failed; see `gauger health` there"

      # It finds the agents by their own series, so the scrape job may have any name.
      - alert: GaugerAgentDown
        expr: max by (job, instance, node) (max_over_time(gauger_build_info[1d])) and on (job, instance) up == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: >-
            {{ if $labels.node }}The agent on {{ $labels.node }} does not answer, so its devices are not watched
            {{- else }}The hub at {{ $labels.instance }} does not answer{{ end }}

      # A busy device sits at its power cap, and an application's XID opens no incident.
      - alert: GaugerDeviceWarning
        expr: gauger_device_incident{severity="warning", rule!="power_cap"}
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.vendor }} {{ $labels.index }} on {{ $labels.node }} has the incident {{ $labels.rule }}"

      # It tells of a fault that a quick reset has already cleared, too.
      - alert: GaugerHardwareXid
        expr: time() - gauger_device_xid_last_timestamp_seconds{xid=~"48|64|74|79|94|95|119|120|140"} < 900
        labels: {severity: warning}
        annotations:
          summary: "GPU {{ $labels.index }} on {{ $labels.node }} had XID {{ $labels.xid }}"

      - alert: GaugerCollectorDown
        expr: gauger_collector_up == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.collector }} fails on {{ $labels.node }}; see `gauger doctor` there"

      - alert: GaugerIdleHolder
        expr: gauger_owner_share_ratio > 0 and gauger_owner_utilization_ratio < 0.01
        for: 1h
        labels: {severity: info}
        annotations:
          summary: >-
            {{ if $labels.pod }}The pod {{ $labels.namespace }}/{{ $labels.pod }}{{ else }}{{ $labels.user }}{{ end }}
            has held {{ $labels.vendor }} {{ $labels.index }} on {{ $labels.node }} idle for an hour
