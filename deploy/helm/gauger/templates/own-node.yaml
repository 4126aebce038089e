{{- /* RBAC cannot tell one node from another, but a pod's token names its node. */ -}}
{{- $agentWrites := and (include "gauger.hasAgents" .) (or .Values.agent.nodeCondition .Values.agent.nodeTaint) }}
{{- range $component, $writes := dict "agent" $agentWrites "plugin" .Values.plugin.enabled }}
{{- if and $writes $.Values.confineToOwnNode }}
{{- $part := list $ $component }}
{{- $name := include "gauger.clusterName" $part }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $name }}
  labels: {{- include "gauger.labels" $part | nindent 4 }}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [nodes, nodes/status, pods]}
  matchConditions:
    - name: ours
      expression: request.userInfo.username == 'system:serviceaccount:{{ $.Release.Namespace }}:{{ include "gauger.name" $part }}'
  variables:
    - name: node
      expression: "request.kind.kind == 'Node' ? oldObject.metadata.name : oldObject.spec.?nodeName.orValue('')"
  validations:
    - expression: variables.node in request.userInfo.extra[?'authentication.kubernetes.io/node-name'].orValue([])
      message: gauger's {{ $component }} may change nothing beyond its own node
      reason: Forbidden
    - expression: object.metadata.?labels == oldObject.metadata.?labels
      message: gauger's {{ $component }} may change no label
      reason: Forbidden
    {{- if eq $component "plugin" }}
    - expression: object.spec == oldObject.spec
      message: gauger's plugin may change no spec
      reason: Forbidden
    {{- else }}
    - expression: >-
        object.spec.?unschedulable == oldObject.spec.?unschedulable &&
        object.spec.?taints.orValue([]).filter(taint, !taint.key.startsWith('gauger/')) ==
        oldObject.spec.?taints.orValue([]).filter(taint, !taint.key.startsWith('gauger/'))
      message: gauger's agent may set and lift only its own taints
      reason: Forbidden
    {{- end }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $name }}
  labels: {{- include "gauger.labels" $part | nindent 4 }}
spec: {policyName: {{ $name }}, validationActions: [Deny]}
{{- end }}
{{- end }}
