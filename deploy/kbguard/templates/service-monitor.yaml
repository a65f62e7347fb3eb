{{- if .Values.metrics.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "kbguard.metadata" (list . "") | nindent 2 }}
    {{- with .Values.metrics.serviceMonitor.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  selector:
    matchLabels:
      {{- include "kbguard.selector" . | nindent 6 }}
  endpoints:
    - port: metrics
      path: /metrics
      # A finding's `namespace` is the Cluster's, and would otherwise be renamed.
      honorLabels: true
{{- end }}
