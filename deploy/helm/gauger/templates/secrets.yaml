{{- if .Values.hub.enabled }}
{{- range $key := list "readToken" "shipToken" "tls" }}
{{- if not (get $.Values.secrets $key) }}
{{- $part := list $ (kebabcase $key) }}
{{- $kept := (lookup "v1" "Secret" $.Release.Namespace (include "gauger.name" $part)).data }}
---
apiVersion: v1
kind: Secret
metadata: {{- include "gauger.metadata" $part | nindent 2 }}
type: {{ ternary "kubernetes.io/tls" "Opaque" (eq $key "tls") }}
data:
  {{- if $kept }}
  {{- toYaml $kept | nindent 2 }}
  {{- else if eq $key "tls" }}
  {{- $host := include "gauger.hubHost" $ }}
  {{- $key := genPrivateKey "ecdsa" }}
  {{- /* Loopback is for `kubectl port-forward`. */}}
  {{- $made := genSelfSignedCertWithKey "gauger hub" (list "127.0.0.1") (list $host "localhost") 3650 $key }}
  tls.crt: {{ b64enc $made.Cert }}
  tls.key: {{ b64enc $made.Key }}
  ca.crt: {{ b64enc $made.Cert }}
  {{- else }}
  token: {{ randAlphaNum 48 | b64enc }}
  {{- end }}
{{- end }}
{{- end }}
{{- end }}
