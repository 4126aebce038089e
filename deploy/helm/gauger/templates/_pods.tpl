{{/* What the pods have in common. Unless it says otherwise, each takes (list $ COMPONENT). */}}

{{- define "gauger.podAnnotations" -}}
{{- $values := (first .).Values -}}
{{- /* The programs read their files once, so a change must replace the pods. */ -}}
{{- $read := ternary $values.plugin.nodes $values.settings (eq (last .) "plugin") -}}
{{ merge (dict "gauger/checksum" (toJson $read | sha256sum)) (get $values (last .)).podAnnotations | toYaml }}
{{- end }}

{{- define "gauger.pod" -}}
{{- $values := (first .).Values -}}
{{- $own := get $values (last .) -}}
enableServiceLinks: false
tolerations: {{ toJson $own.tolerations }}
{{- with $own.priorityClassName }}
priorityClassName: {{ quote . }}
{{- end }}
{{- with $values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- end }}

{{- define "gauger.container" -}}
{{- $root := first . -}}
{{- $image := $root.Values.image -}}
{{- $repository := required "set image.repository to where you pushed the image of the Containerfile" $image.repository -}}
name: {{ last . }}
image: {{ print $repository ":" ($image.tag | default $root.Chart.AppVersion) | quote }}
imagePullPolicy: {{ $image.pullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
resources: {{ toJson (get $root.Values (last .)).resources }}
{{- end }}

{{/* Takes a list of the capabilities to keep. */}}
{{- define "gauger.unprivileged" -}}
allowPrivilegeEscalation: false
readOnlyRootFilesystem: true
capabilities: {drop: [ALL], add: {{ toJson . }}}
seccompProfile: {type: RuntimeDefault}
{{- end }}

{{/* Takes a list of variables. */}}
{{- define "gauger.env" -}}
{{- range . }}
- {{ toJson . }}
{{- end }}
{{- end }}

{{/* Takes $. DCMI needs the libraries that lie beside it. */}}
{{- define "gauger.ascendLibraries" -}}
{{- $lib := print .Values.ascend.driverRoot "/lib64" -}}
- {name: LD_LIBRARY_PATH, value: {{ printf "%s/driver:%s/common:%s" $lib $lib $lib | quote }}}
{{- end }}
