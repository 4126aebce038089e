{{- if .Values.scheduler.enabled }}
{{- $scheduler := list . "scheduler" }}
{{- $name := include "gauger.name" $scheduler }}
{{- $own := .Values.scheduler }}
{{ include "gauger.account" $scheduler }}
rules:
  - {apiGroups: [""], resources: [pods, nodes, persistentvolumeclaims, persistentvolumes], verbs: [list, watch]}
  - {apiGroups: [scheduling.k8s.io], resources: [podgroups, workloads], verbs: [list, watch]}
  - apiGroups: [scheduling.sigs.k8s.io, scheduling.x-k8s.io, scheduling.volcano.sh, scheduling.run.ai]
    resources: [podgroups]
    verbs: [list, watch]
  {{- if not $own.dryRun }}
  - {apiGroups: [""], resources: [pods], verbs: [get, patch]}
  - {apiGroups: [""], resources: [pods/binding], verbs: [create]}
  - {apiGroups: [""], resources: [pods/status], verbs: [patch]}
  - {apiGroups: [events.k8s.io], resources: [events], verbs: [create]}
  - apiGroups: &withStatus [scheduling.k8s.io, scheduling.sigs.k8s.io, scheduling.x-k8s.io, scheduling.volcano.sh]
    resources: [podgroups]
    verbs: [get]
  - {apiGroups: *withStatus, resources: [podgroups/status], verbs: [patch]}
  # Their older definitions have no subresource for the status.
  - {apiGroups: [scheduling.sigs.k8s.io, scheduling.volcano.sh], resources: [podgroups], verbs: [patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- include "gauger.metadata" $scheduler | nindent 2 }}
rules:
  # RBAC cannot limit `create` to a name.
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [{{ $name }}], verbs: [get, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{- include "gauger.metadata" $scheduler | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}}
subjects: [{kind: ServiceAccount, name: {{ $name }}, namespace: {{ quote .Release.Namespace }}}]
  {{- end }}
---
apiVersion: v1
kind: Service
metadata: {{- include "gauger.metadata" $scheduler | nindent 2 }}
spec:
  clusterIP: None
  selector: {{- include "gauger.selector" $scheduler | nindent 4 }}
  ports: [{name: metrics, port: 9457, targetPort: metrics}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "gauger.metadata" $scheduler | nindent 2 }}
spec:
  replicas: {{ int $own.replicas }}
  selector:
    matchLabels: {{- include "gauger.selector" $scheduler | nindent 6 }}
  template:
    metadata:
      labels: {{- include "gauger.labels" $scheduler | nindent 8 }}
      annotations: {{ toJson $own.podAnnotations }}
    spec: {{- include "gauger.pod" $scheduler | nindent 6 }}
      serviceAccountName: {{ $name }}
      securityContext: {runAsNonRoot: true, runAsUser: 65532, runAsGroup: 65532}
      nodeSelector: {{ toJson $own.nodeSelector }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "gauger.selector" $scheduler | nindent 14 }}
      containers:
        - {{ include "gauger.container" $scheduler | indent 10 | trim }}
          args:
            - scheduler
            - --listen=:9457
            # The gangs are shown only here, to whoever may use `kubectl port-forward`.
            - --listen=127.0.0.1:9458
            - --lease-name={{ $name }}
            - {{ print "--reserve-after=" $own.reserveAfter | quote }}
            {{- if $own.dryRun }}
            - --dry-run
            {{- end }}
          env: {{ toJson $own.env }}
          ports: [{name: metrics, containerPort: 9457}]
          readinessProbe: {httpGet: {path: /healthz, port: metrics}, periodSeconds: 5, timeoutSeconds: 5}
          livenessProbe: {httpGet: {path: /healthz, port: metrics}, periodSeconds: 30, timeoutSeconds: 10}
          securityContext: {{- include "gauger.unprivileged" list | nindent 12 }}
{{- end }}
