{{- if .Values.plugin.enabled }}
{{- $plugin := list . "plugin" }}
{{- $ascend := .Values.ascend }}
{{- $sharedRegion := print $ascend.hamiRoot "/../hami-shared-region" | clean }}
{{- if not .Values.plugin.nodeConfigMap }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "gauger.metadata" $plugin | nindent 2 }}
data:
  node-config.yaml: | {{- dict "nodes" .Values.plugin.nodes | toYaml | nindent 4 }}
{{- end }}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {{- include "gauger.metadata" $plugin | nindent 2 }}
spec:
  selector:
    matchLabels: {{- include "gauger.selector" $plugin | nindent 6 }}
  template:
    metadata:
      labels: {{- include "gauger.labels" $plugin | nindent 8 }}
        hami.io/webhook: ignore
      annotations: {{- include "gauger.podAnnotations" $plugin | nindent 8 }}
    spec: {{- include "gauger.pod" $plugin | nindent 6 }}
      serviceAccountName: {{ include "gauger.name" $plugin }}
      nodeSelector: {{ toJson $ascend.nodeSelector }}
      securityContext: {runAsUser: 0, runAsGroup: 0}
      {{- with .Values.plugin.assetsImage }}
      initContainers:
        - name: assets
          image: {{ quote . }}
          imagePullPolicy: {{ $.Values.image.pullPolicy }}
          command: [cp, /usr/local/hami-vnpu-core-assets/libvnpu.so, /usr/local/hami-vnpu-core-assets/ld.so.preload, /assets]
          resources: {{ toJson $.Values.plugin.resources }}
          securityContext: {{- include "gauger.unprivileged" list | nindent 12 }}
          volumeMounts: [{name: assets, mountPath: /assets}]
      {{- end }}
      containers:
        - {{ include "gauger.container" $plugin | indent 10 | trim }}
          args:
            - device-plugin
            - --config_file=/etc/hami/devices/device-config.yaml
            - --node_config_file=/etc/hami/nodes/node-config.yaml
          env:
            - {name: NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
            - {name: GAUGER_HAMI_ROOT, value: {{ quote $ascend.hamiRoot }}}
            {{- include "gauger.ascendLibraries" . | nindent 12 }}
            {{- include "gauger.env" .Values.plugin.env | indent 12 }}
          # DCMI shows an unprivileged container only the chips that it was given.
          securityContext: {privileged: true, readOnlyRootFilesystem: true}
          volumeMounts:
            - {name: devices, mountPath: /etc/hami/devices, readOnly: true}
            - {name: nodes, mountPath: /etc/hami/nodes, readOnly: true}
            - {name: tmp, mountPath: /tmp}
            - {name: device-plugins, mountPath: /var/lib/kubelet/device-plugins}
            - {name: driver, mountPath: {{ quote $ascend.driverRoot }}, readOnly: true}
            # At the host's own paths, since the plugin names them to the kubelet.
            - {name: hami, mountPath: {{ quote $ascend.hamiRoot }}}
            - {name: shared-region, mountPath: {{ quote $sharedRegion }}}
            {{- if .Values.plugin.assetsImage }}
            - {name: assets, mountPath: /usr/local/hami-vnpu-core-assets, readOnly: true}
            {{- end }}
      volumes:
        - {name: devices, configMap: {name: {{ quote .Values.plugin.deviceConfigMap }}}}
        - name: nodes
          configMap: {name: {{ .Values.plugin.nodeConfigMap | default (include "gauger.name" $plugin) | quote }}}
        - {name: tmp, emptyDir: {}}
        - name: device-plugins
          hostPath: {path: {{ print .Values.kubeletRoot "/device-plugins" | quote }}, type: Directory}
        - {name: driver, hostPath: {path: {{ quote $ascend.driverRoot }}, type: Directory}}
        - {name: hami, hostPath: {path: {{ quote $ascend.hamiRoot }}, type: DirectoryOrCreate}}
        - {name: shared-region, hostPath: {path: {{ quote $sharedRegion }}, type: DirectoryOrCreate}}
        {{- if .Values.plugin.assetsImage }}
        - {name: assets, emptyDir: {}}
        {{- end }}
{{- end }}
