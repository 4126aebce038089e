{{- define "gauger.account" -}}
{{- $name := include "gauger.clusterName" . -}}
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "gauger.metadata" . | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}
  labels: {{- include "gauger.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}}
subjects: [{kind: ServiceAccount, name: {{ include "gauger.name" . }}, namespace: {{ quote (first .).Release.Namespace }}}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  labels: {{- include "gauger.labels" . | nindent 4 }}
{{- end }}

{{- if include "gauger.hasAgents" . }}
{{- $agent := .Values.agent }}
{{ include "gauger.account" (list . "agent") }}
rules:
  - {apiGroups: [""], resources: [pods, namespaces], verbs: [list, watch]}
  - {apiGroups: [resource.k8s.io], resources: [resourceslices], verbs: [list, watch]}
  # To follow a pod up to its Deployment or CronJob.
  - {apiGroups: [apps], resources: [replicasets], verbs: [get]}
  - {apiGroups: [batch], resources: [jobs], verbs: [get]}
  {{- range $agent.controllers }}
  - {apiGroups: [{{ quote .apiGroup }}], resources: [{{ quote .resource }}], verbs: [get]}
  {{- end }}
  {{- if $agent.nodeCondition }}
  - {apiGroups: [""], resources: [nodes], verbs: [get]}
  - {apiGroups: [""], resources: [nodes/status], verbs: [patch]}
  - {apiGroups: [events.k8s.io], resources: [events], verbs: [create]}
  {{- end }}
  {{- if $agent.nodeTaint }}
  - {apiGroups: [""], resources: [nodes], verbs: [get, patch]}
  {{- end }}
{{- end }}

{{- if .Values.plugin.enabled }}
---
{{ include "gauger.account" (list . "plugin") }}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [list, patch]}
  - {apiGroups: [""], resources: [nodes], verbs: [get, patch]}
{{- end }}
