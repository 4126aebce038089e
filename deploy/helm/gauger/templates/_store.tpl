{{/* How the hub and the report reach the cluster's books. Each takes $. */}}

{{- define "gauger.claim" -}}
{{ .Values.hub.storage.existingClaim | default (include "gauger.name" (list . "hub")) | quote }}
{{- end }}

{{- define "gauger.storePod" -}}
securityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  fsGroupChangePolicy: OnRootMismatch
{{- end }}

{{- define "gauger.storeEnv" -}}
{{- $postgresql := .Values.hub.postgresql -}}
- {name: GAUGER_LEDGER, value: {{ $postgresql.url | default "/var/lib/gauger/hub.db" | quote }}}
{{- with $postgresql.passwordSecret }}
- {name: PGPASSWORD, valueFrom: {secretKeyRef: {name: {{ quote . }}, key: password}}}
{{- end }}
{{- if $postgresql.authoritySecret }}
- {name: PGSSLMODE, value: verify-full}
- {name: PGSSLROOTCERT, value: /secrets/postgresql/ca.crt}
{{- end }}
{{- end }}

{{- define "gauger.storeMounts" -}}
- {name: settings, mountPath: /etc/gauger, readOnly: true}
- {name: tmp, mountPath: /tmp}
{{- if not .Values.hub.postgresql.url }}
- {name: books, mountPath: /var/lib/gauger}
{{- end }}
{{- if .Values.hub.postgresql.authoritySecret }}
- {name: postgresql, mountPath: /secrets/postgresql, readOnly: true}
{{- end }}
{{- end }}

{{- define "gauger.storeVolumes" -}}
- {name: settings, configMap: {name: {{ include "gauger.name" (list . "settings") }}}}
- {name: tmp, emptyDir: {}}
{{- if not .Values.hub.postgresql.url }}
- {name: books, persistentVolumeClaim: {claimName: {{ include "gauger.claim" . }}}}
{{- end }}
{{- with .Values.hub.postgresql.authoritySecret }}
- {name: postgresql, secret: {secretName: {{ quote . }}, items: [{key: ca.crt, path: ca.crt}]}}
{{- end }}
{{- end }}
