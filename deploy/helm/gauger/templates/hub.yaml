{{- if .Values.hub.enabled }}
{{- $hub := list . "hub" }}
{{- $isFile := not .Values.hub.postgresql.url }}
{{- if and $isFile (not .Values.hub.storage.existingClaim) }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {{- include "gauger.metadata" $hub | nindent 2 }}
  # The books outlive the release.
  annotations: {helm.sh/resource-policy: keep}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: {{ quote .Values.hub.storage.size }}}}
  {{- with .Values.hub.storage.className }}
  storageClassName: {{ quote . }}
  {{- end }}
{{- end }}
{{- if .Values.hub.gangs }}
---
{{ include "gauger.account" $hub }}
rules:
  - {apiGroups: [""], resources: [pods, nodes, persistentvolumeclaims, persistentvolumes], verbs: [list, watch]}
  - {apiGroups: [scheduling.k8s.io], resources: [podgroups, workloads], verbs: [list, watch]}
  - apiGroups: [scheduling.sigs.k8s.io, scheduling.x-k8s.io, scheduling.volcano.sh, scheduling.run.ai]
    resources: [podgroups]
    verbs: [list, watch]
{{- end }}
---
apiVersion: v1
kind: Service
metadata: {{- include "gauger.metadata" $hub | nindent 2 }}
spec:
  type: {{ .Values.hub.serviceType }}
  selector: {{- include "gauger.selector" $hub | nindent 4 }}
  ports: [{name: https, port: 9456, targetPort: https}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "gauger.metadata" $hub | nindent 2 }}
spec:
  replicas: {{ int .Values.hub.replicas }}
  # A file's volume cannot be on two nodes, so its old hub must go first.
  strategy: {rollingUpdate: {maxSurge: {{ ternary 0 1 $isFile }}, maxUnavailable: {{ ternary 1 0 $isFile }}}}
  selector:
    matchLabels: {{- include "gauger.selector" $hub | nindent 6 }}
  template:
    metadata:
      labels: {{- include "gauger.labels" $hub | nindent 8 }}
      annotations: {{- include "gauger.podAnnotations" $hub | nindent 8 }}
    spec: {{- include "gauger.pod" $hub | nindent 6 }}
      {{- include "gauger.storePod" . | nindent 6 }}
      automountServiceAccountToken: {{ .Values.hub.gangs }}
      {{- if .Values.hub.gangs }}
      serviceAccountName: {{ include "gauger.name" $hub }}
      {{- end }}
      nodeSelector: {{ toJson .Values.hub.nodeSelector }}
      containers:
        - {{ include "gauger.container" $hub | indent 10 | trim }}
          args:
            - hub
            - --listen=:9456
            - --token-file=/secrets/read/token
            - --ship-token-file=/secrets/ship/token
            - --tls-certificate-file=/secrets/tls/tls.crt
            - --tls-key-file=/secrets/tls/tls.key
            {{- if .Values.hub.gangs }}
            - --kubernetes
            {{- end }}
          env: {{- include "gauger.storeEnv" . | nindent 12 }}
            {{- include "gauger.env" .Values.hub.env | indent 12 }}
          ports: [{name: https, containerPort: 9456}]
          # No liveness probe: a restart does not bring a database back.
          readinessProbe: {httpGet: {path: /healthz, port: https, scheme: HTTPS}, periodSeconds: 5, timeoutSeconds: 5}
          securityContext: {{- include "gauger.unprivileged" list | nindent 12 }}
          volumeMounts: {{- include "gauger.storeMounts" . | nindent 12 }}
            - {name: read, mountPath: /secrets/read, readOnly: true}
            - {name: ship, mountPath: /secrets/ship, readOnly: true}
            - {name: tls, mountPath: /secrets/tls, readOnly: true}
      volumes: {{- include "gauger.storeVolumes" . | nindent 8 }}
        - {name: read, secret: {secretName: {{ include "gauger.secret" (list . "readToken") }}}}
        - {name: ship, secret: {secretName: {{ include "gauger.secret" (list . "shipToken") }}}}
        - {name: tls, secret: {secretName: {{ include "gauger.secret" (list . "tls") }}}}
{{- end }}
