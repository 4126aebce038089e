{{/* Takes (list $ PART). It leaves room for the suffixes of a CronJob's pods. */}}
{{- define "gauger.name" -}}
{{- $release := (first .).Release.Name -}}
{{- ternary $release (print $release "-gauger") (contains "gauger" $release) | trunc 40 | trimSuffix "-" }}-{{ last . }}
{{- end }}

{{/* For an object outside any namespace, which two releases of one name must not share. */}}
{{- define "gauger.clusterName" -}}
{{ include "gauger.name" . }}.{{ (first .).Release.Namespace }}
{{- end }}

{{- define "gauger.selector" -}}
app.kubernetes.io/name: gauger
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "gauger.labels" -}}
{{ include "gauger.selector" . }}
app.kubernetes.io/version: {{ (first .).Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ (first .).Release.Service }}
{{- end }}

{{- define "gauger.metadata" -}}
name: {{ include "gauger.name" . }}
namespace: {{ (first .).Release.Namespace | quote }}
labels: {{- include "gauger.labels" . | nindent 2 }}
{{- end }}

{{/* Takes (list $ KEY), with a key of `secrets`. */}}
{{- define "gauger.secret" -}}
{{ get (first .).Values.secrets (last .) | default (include "gauger.name" (list (first .) (kebabcase (last .)))) | quote }}
{{- end }}

{{- define "gauger.hubHost" -}}
{{ include "gauger.name" (list . "hub") }}.{{ .Release.Namespace }}.svc
{{- end }}

{{- define "gauger.hasAgents" -}}
{{ if or .Values.nvidia.enabled .Values.ascend.enabled .Values.amd.enabled }}yes{{ end }}
{{- end }}
