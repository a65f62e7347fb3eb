{{- if .Values.networkPolicy.enabled }}
# Egress is left open: kbguard calls only the API server, whose address differs from cluster to cluster.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "kbguard.metadata" (list . "") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "kbguard.selector" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports:
        - port: {{ .Values.port }}
      {{- with .Values.networkPolicy.webhookFrom }}
      from:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    - ports:
        - port: {{ .Values.metrics.port }}
      {{- with .Values.networkPolicy.metricsFrom }}
      from:
        {{- toYaml . | nindent 8 }}
      {{- end }}
{{- end }}
