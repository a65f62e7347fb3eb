apiVersion: v1
kind: Service
metadata:
  {{- include "kbguard.metadata" (list . "") | nindent 2 }}
spec:
  selector:
    {{- include "kbguard.selector" . | nindent 4 }}
  ports:
    - name: webhook
      port: {{ .Values.port }}
      targetPort: webhook
    - name: metrics
      port: {{ .Values.metrics.port }}
      targetPort: metrics
