apiVersion: v1
kind: ConfigMap
metadata: {{- include "gauger.metadata" (list . "settings") | nindent 2 }}
data:
  gauger.yaml: | {{- toYaml .Values.settings | nindent 4 }}
