{{- if .Values.report.enabled }}
{{- $report := list . "report" }}
apiVersion: batch/v1
kind: CronJob
metadata: {{- include "gauger.metadata" $report | nindent 2 }}
spec:
  schedule: {{ quote .Values.report.schedule }}
  timeZone: {{ .Values.settings.timezone | default "UTC" | quote }}
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      # A later run serves only the destinations that failed. Wrong usage fails every time.
      backoffLimit: 8
      podFailurePolicy: {rules: [{action: FailJob, onExitCodes: {operator: In, values: [2]}}]}
      activeDeadlineSeconds: 7200
      template:
        metadata:
          labels: {{- include "gauger.labels" $report | nindent 12 }}
          annotations: {{- include "gauger.podAnnotations" $report | nindent 12 }}
        spec: {{- include "gauger.pod" $report | nindent 10 }}
          {{- include "gauger.storePod" . | nindent 10 }}
          automountServiceAccountToken: false
          restartPolicy: Never
          nodeSelector: {{ toJson .Values.report.nodeSelector }}
          {{- if not .Values.hub.postgresql.url }}
          # It opens the hub's file, so it must be on the hub's node.
          affinity:
            podAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                - topologyKey: kubernetes.io/hostname
                  labelSelector:
                    matchLabels: {{- include "gauger.selector" (list . "hub") | nindent 22 }}
          {{- end }}
          containers:
            - {{ include "gauger.container" $report | indent 14 | trim }}
              args: {{ concat (list "report" "--send") .Values.report.args | toJson }}
              env: {{- include "gauger.storeEnv" . | nindent 16 }}
                {{- include "gauger.env" .Values.report.env | indent 16 }}
              securityContext: {{- include "gauger.unprivileged" list | nindent 16 }}
              volumeMounts: {{- include "gauger.storeMounts" . | nindent 16 }}
                {{- if .Values.report.secret }}
                - {name: report, mountPath: /secrets/report, readOnly: true}
                {{- end }}
          volumes: {{- include "gauger.storeVolumes" . | nindent 12 }}
            {{- with .Values.report.secret }}
            - {name: report, secret: {secretName: {{ quote . }}}}
            {{- end }}
{{- end }}
