{{- define "gauger.monitorMetadata" -}}
{{- $labels := merge (include "gauger.labels" . | fromYaml) (first .).Values.monitoring.labels -}}
name: {{ include "gauger.name" . }}
namespace: {{ (first .).Release.Namespace | quote }}
labels: {{- toYaml $labels | nindent 2 }}
{{- end }}

{{- $monitoring := .Values.monitoring }}
{{- $hasHami := and .Values.ascend.enabled .Values.ascend.hamiMetrics }}
{{- if include "gauger.hasAgents" . }}
{{- $agent := list . "agent" }}
apiVersion: v1
kind: Service
metadata: {{- include "gauger.metadata" $agent | nindent 2 }}
spec:
  clusterIP: None
  selector: {{- include "gauger.selector" $agent | nindent 4 }}
  ports:
    - {name: metrics, port: 9455, targetPort: metrics}
    {{- if $hasHami }}
    - {name: monitorport, port: 9395, targetPort: monitorport}
    {{- end }}
{{- if $monitoring.serviceMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {{- include "gauger.monitorMetadata" $agent | nindent 2 }}
spec:
  selector:
    matchLabels: {{- include "gauger.selector" $agent | nindent 6 }}
  endpoints:
    {{- range ternary (list "metrics" "monitorport") (list "metrics") $hasHami }}
    - port: {{ . }}
      interval: {{ $monitoring.interval }}
      # The namespace, pod and container of a series are the holder's, and never the agent's own.
      honorLabels: true
      relabelings:
        - {action: labeldrop, regex: namespace|pod|container}
        - {action: replace, sourceLabels: [__meta_kubernetes_pod_node_name], targetLabel: instance}
    {{- end }}
{{- end }}
{{- end }}

{{- if and $monitoring.serviceMonitor .Values.hub.enabled }}
{{- $hub := list . "hub" }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {{- include "gauger.monitorMetadata" $hub | nindent 2 }}
spec:
  selector:
    matchLabels: {{- include "gauger.selector" $hub | nindent 6 }}
  endpoints:
    - port: https
      scheme: https
      interval: {{ $monitoring.interval }}
      honorLabels: true
      tlsConfig:
        serverName: {{ include "gauger.hubHost" . }}
        ca: {secret: {name: {{ include "gauger.secret" (list . "tls") }}, key: ca.crt}}
{{- end }}

{{- if and $monitoring.serviceMonitor .Values.scheduler.enabled }}
{{- $scheduler := list . "scheduler" }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {{- include "gauger.monitorMetadata" $scheduler | nindent 2 }}
spec:
  selector:
    matchLabels: {{- include "gauger.selector" $scheduler | nindent 6 }}
  endpoints: [{port: metrics, interval: {{ $monitoring.interval }}, honorLabels: true}]
{{- end }}

{{- if $monitoring.alerts }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {{- include "gauger.monitorMetadata" (list . "alerts") | nindent 2 }}
spec: {{- .Files.Get "files/alerts.yml" | fromYaml | toYaml | nindent 2 }}
{{- end }}
