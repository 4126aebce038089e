{{- /* Values that the schema takes one by one, but that cannot work together. */ -}}
{{- with .Values }}
{{- if and .plugin.enabled (not .ascend.enabled) }}
{{- fail "the plugin serves the nodes of `ascend`; set ascend.enabled too" }}
{{- end }}
{{- if and .plugin.nodes .plugin.nodeConfigMap }}
{{- fail "plugin.nodeConfigMap takes the place of plugin.nodes; set only one" }}
{{- end }}
{{- if and (gt (int .hub.replicas) 1) (not .hub.postgresql.url) }}
{{- fail "several hubs cannot share a SQLite file; set hub.postgresql.url" }}
{{- end }}
{{- if regexMatch "^[^/]*//[^/@]*:[^/@]*@|[?&]password=" .hub.postgresql.url }}
{{- fail "whoever reads pods would see the password in hub.postgresql.url; give it by hub.postgresql.passwordSecret" }}
{{- end }}
{{- if and .hub.url .hub.enabled }}
{{- fail "hub.url names a hub elsewhere; set hub.enabled to false" }}
{{- end }}
{{- if and .hub.url (not .secrets.shipToken) }}
{{- fail "the hub at hub.url has a ship token; name its Secret in secrets.shipToken" }}
{{- end }}
{{- if and .report.enabled (not (or .hub.enabled .hub.postgresql.url)) }}
{{- fail "the report reads the hub's books; set hub.enabled or hub.postgresql.url" }}
{{- end }}
{{- if and .report.enabled (not (pick .settings "smtp_url" "alertmanager_url" "webhook_url" "webhook_url_file")) }}
{{- fail "the report has nowhere to go; set smtp_url, alertmanager_url or webhook_url_file under `settings`" }}
{{- end }}
{{- range $vendor := list "nvidia" "ascend" "amd" }}
{{- range $other := list "nvidia" "ascend" "amd" }}
{{- $one := get $.Values $vendor }}
{{- $two := get $.Values $other }}
{{- if and (ne $vendor $other) $one.enabled $two.enabled (not $one.nodeSelector) }}
{{- fail (printf "a node can have only one agent; with %s enabled too, set %s.nodeSelector" $other $vendor) }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
