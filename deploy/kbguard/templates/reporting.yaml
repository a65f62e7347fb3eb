{{- /* Everything that the background audit may write. */ -}}
{{- if (.Values.audit).enabled }}
{{- $name := include "kbguard.name" . }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}-audit
  labels:
    {{- include "kbguard.labels" . | nindent 4 }}
rules:
  - apiGroups: ['']
    resources: [events]
    verbs: [list, create, patch, delete]
  - apiGroups: [wgpolicyk8s.io]
    resources: [policyreports]
    verbs: [list, create, patch, delete]
  - apiGroups: [openreports.io]
    resources: [reports]
    verbs: [list, create, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "kbguard.metadata" (list . "-audit") | nindent 2 }}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [{{ $name }}-audit]
    verbs: [get, patch, create]
{{- range $kind := list "ClusterRole" "Role" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  name: {{ $name }}-audit
  {{- if eq $kind "Role" }}
  namespace: {{ $.Release.Namespace | quote }}
  {{- end }}
  labels:
    {{- include "kbguard.labels" $ | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ $name }}-audit
subjects:
  - kind: ServiceAccount
    name: {{ $name }}
    namespace: {{ $.Release.Namespace | quote }}
{{- end }}
{{- end }}
