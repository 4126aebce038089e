{{- $agent := list . "agent" }}
{{- $hub := ternary (printf "https://%s:9456" (include "gauger.hubHost" .)) .Values.hub.url .Values.hub.enabled }}
{{- $hasAuthority := or .Values.hub.enabled (and $hub .Values.secrets.tls) }}
{{- $podResources := print .Values.kubeletRoot "/pod-resources" }}
{{- range $vendor := list "nvidia" "ascend" "amd" }}
{{- $own := get $.Values $vendor }}
{{- if $own.enabled }}
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: {{ include "gauger.name" $agent }}-{{ $vendor }}
  namespace: {{ quote $.Release.Namespace }}
  labels: {{- include "gauger.labels" $agent | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "gauger.selector" $agent | nindent 6 }}
      gauger/vendor: {{ $vendor }}
  updateStrategy: {rollingUpdate: {maxUnavailable: 10%}}
  template:
    metadata:
      labels: {{- include "gauger.labels" $agent | nindent 8 }}
        gauger/vendor: {{ $vendor }}
        hami.io/webhook: ignore
      annotations: {{- include "gauger.podAnnotations" $agent | nindent 8 }}
    spec: {{- include "gauger.pod" $agent | nindent 6 }}
      serviceAccountName: {{ include "gauger.name" $agent }}
      nodeSelector: {{ toJson $own.nodeSelector }}
      {{- with $own.runtimeClassName }}
      runtimeClassName: {{ quote . }}
      {{- end }}
      # The drivers give the host's PIDs.
      hostPID: true
      # Root owns the kubelet's socket and the ledger's folder.
      securityContext: {runAsUser: 0, runAsGroup: 0}
      containers:
        - {{ include "gauger.container" $agent | indent 10 | trim }}
          args:
            - agent
            - --kubernetes
            - --listen=:9455
            {{- if $.Values.agent.nodeCondition }}
            - --node-condition
            {{- end }}
            {{- if $.Values.agent.nodeTaint }}
            - --node-taint
            {{- end }}
          env:
            - {name: NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
            - {name: GAUGER_SLURM, value: "off"}
            - {name: GAUGER_SOCKET, value: /run/gauger/agent.sock}
            {{- with $hub }}
            - {name: GAUGER_HUB, value: {{ quote . }}}
            - {name: GAUGER_SHIP_TOKEN_FILE, value: /secrets/ship/token}
            {{- end }}
            {{- if $hasAuthority }}
            - {name: GAUGER_TLS_AUTHORITY_FILE, value: /secrets/tls/ca.crt}
            {{- end }}
            {{- if eq $vendor "nvidia" }}
            - {name: NVIDIA_VISIBLE_DEVICES, value: all}
            - {name: NVIDIA_DRIVER_CAPABILITIES, value: utility}
            {{- if $own.privileged }}
            - {name: NVIDIA_MIG_MONITOR_DEVICES, value: all}
            {{- end }}
            {{- else if eq $vendor "ascend" }}
            {{- include "gauger.ascendLibraries" $ | nindent 12 }}
            - {name: GAUGER_HAMI_ROOT, value: {{ quote $own.hamiRoot }}}
            {{- if $own.hamiMetrics }}
            - {name: GAUGER_HAMI_METRICS, value: ":9395"}
            {{- end }}
            {{- end }}
            {{- include "gauger.env" $.Values.agent.env | indent 12 }}
          ports:
            - {name: metrics, containerPort: 9455}
            {{- if $own.hamiMetrics }}
            - {name: monitorport, containerPort: 9395}
            {{- end }}
          readinessProbe: {httpGet: {path: /healthz, port: metrics}, periodSeconds: 5, timeoutSeconds: 5}
          securityContext:
            {{- if or (eq $vendor "ascend") $own.privileged }}
            privileged: true
            readOnlyRootFilesystem: true
            {{- else }}
            {{- $needed := ternary (list "SYS_PTRACE" "DAC_READ_SEARCH") list (eq $vendor "amd") }}
            {{- include "gauger.unprivileged" $needed | nindent 12 }}
            {{- end }}
          volumeMounts:
            - {name: settings, mountPath: /etc/gauger, readOnly: true}
            - {name: state, mountPath: /var/lib/gauger}
            - {name: run, mountPath: /run/gauger}
            - {name: tmp, mountPath: /tmp}
            # The folder, as a kubelet that starts again makes a new socket.
            - {name: pod-resources, mountPath: /var/lib/kubelet/pod-resources, readOnly: true}
            {{- if $hub }}
            - {name: ship, mountPath: /secrets/ship, readOnly: true}
            {{- end }}
            {{- if $hasAuthority }}
            - {name: tls, mountPath: /secrets/tls, readOnly: true}
            {{- end }}
            {{- if eq $vendor "ascend" }}
            - {name: driver, mountPath: {{ quote $own.driverRoot }}, readOnly: true}
            - {name: hami, mountPath: {{ quote $own.hamiRoot }}, readOnly: true}
            {{- end }}
      volumes:
        - {name: settings, configMap: {name: {{ include "gauger.name" (list $ "settings") }}}}
        - {name: state, hostPath: {path: {{ quote $.Values.agent.stateFolder }}, type: DirectoryOrCreate}}
        - {name: run, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
        - {name: pod-resources, hostPath: {path: {{ quote $podResources }}, type: Directory}}
        {{- if $hub }}
        - {name: ship, secret: {secretName: {{ include "gauger.secret" (list $ "shipToken") }}, defaultMode: 256}}
        {{- end }}
        {{- if $hasAuthority }}
        - name: tls
          secret: {secretName: {{ include "gauger.secret" (list $ "tls") }}, items: [{key: ca.crt, path: ca.crt}]}
        {{- end }}
        {{- if eq $vendor "ascend" }}
        - {name: driver, hostPath: {path: {{ quote $own.driverRoot }}, type: Directory}}
        - {name: hami, hostPath: {path: {{ quote $own.hamiRoot }}, type: DirectoryOrCreate}}
        {{- end }}
{{- end }}
{{- end }}
