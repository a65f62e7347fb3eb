{{- define "kbguard.name" -}}
{{- $name := ternary .Release.Name (printf "%s-kbguard" .Release.Name) (contains "kbguard" .Release.Name) -}}
{{- $name | trunc 55 | trimSuffix "-" -}}
{{- end }}

{{- define "kbguard.selector" -}}
app.kubernetes.io/name: kbguard
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "kbguard.labels" -}}
{{ include "kbguard.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
{{- end }}

{{/* The metadata of a namespaced object. Takes the root context, and a suffix for the name. */}}
{{- define "kbguard.metadata" -}}
{{- $root := first . -}}
name: {{ include "kbguard.name" $root }}{{ last . }}
namespace: {{ $root.Release.Namespace | quote }}
labels:
  {{- include "kbguard.labels" $root | nindent 2 }}
{{- end }}

{{- define "kbguard.tlsSecret" -}}
{{- $certificate := .Values.certificate -}}
{{- if eq $certificate.source "secret" -}}
{{ $certificate.secretName }}
{{- else if eq $certificate.source "cert-manager" -}}
{{ include "kbguard.name" . }}-issued
{{- else -}}
{{ include "kbguard.name" . }}-tls
{{- end -}}
{{- end }}

{{/* The operator's users, as a JSON list. The configuration, the matchConditions and the RBAC all come from it. */}}
{{- define "kbguard.operatorUsers" -}}
{{- $users := list -}}
{{- range .Values.config.operator.namespaces -}}
{{- $users = append $users (printf "system:serviceaccount:%s:kubeblocks" .) -}}
{{- end -}}
{{- concat $users .Values.config.operator.users | uniq | toJson -}}
{{- end }}

{{/* The ConfigMaps that kbguard reads, as a JSON list. KubeBlocks' chart names its account and its settings alike. */}}
{{- define "kbguard.configMaps" -}}
{{- $names := list "cluster-autoscaler-status" -}}
{{- range include "kbguard.operatorUsers" . | fromJsonArray -}}
{{- if hasPrefix "system:serviceaccount:" . -}}
{{- $names = append $names (printf "%s-manager-config" (splitList ":" . | last)) -}}
{{- end -}}
{{- end -}}
{{- concat $names .Values.rbac.extraConfigMaps | uniq | toJson -}}
{{- end }}

{{- define "kbguard.config" -}}
{{- $config := merge (dict "apiVersion" "kbguard.io/v1" "kind" "Config") (deepCopy .Values.config) -}}
{{- $_ := set $config.operator "users" (include "kbguard.operatorUsers" . | fromJsonArray) -}}
{{- /* Helm has read a bare `off` as false. */ -}}
{{- range $actions := list $config.policies $config.rules -}}
{{- range $name, $action := $actions -}}
{{- if kindIs "bool" $action -}}
{{- $_ := set $actions $name "off" -}}
{{- end -}}
{{- end -}}
{{- end -}}
{{- toYaml $config -}}
{{- end }}

{{/* Only preferred, so that a cluster with one node or no zones still runs every replica. */}}
{{- define "kbguard.spread" -}}
podAntiAffinity:
  preferredDuringSchedulingIgnoredDuringExecution:
    {{- range $key, $weight := dict "kubernetes.io/hostname" 100 "topology.kubernetes.io/zone" 50 }}
    - weight: {{ $weight }}
      podAffinityTerm:
        topologyKey: {{ $key }}
        labelSelector:
          matchLabels:
            {{- include "kbguard.selector" $ | nindent 12 }}
    {{- end }}
{{- end }}
