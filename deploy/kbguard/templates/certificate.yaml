{{- $name := include "kbguard.name" . }}
{{- if eq .Values.certificate.source "self-managed" }}
# The replicas fill it. With no `data` here, applying it again leaves theirs alone.
apiVersion: v1
kind: Secret
metadata:
  {{- include "kbguard.metadata" (list . "-tls") | nindent 2 }}
type: Opaque
{{- else if eq .Values.certificate.source "cert-manager" }}
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "kbguard.metadata" (list . "") | nindent 2 }}
spec:
  secretName: {{ include "kbguard.tlsSecret" . }}
  dnsNames:
    - {{ $name }}.{{ .Release.Namespace }}.svc
  usages: [digital signature, key encipherment, server auth]
  issuerRef:
    {{- .Values.certificate.issuerRef | default (dict "kind" "Issuer" "name" (printf "%s-ca" $name)) | toYaml | nindent 4 }}
{{- if not .Values.certificate.issuerRef }}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "kbguard.metadata" (list . "-ca") | nindent 2 }}
spec:
  ca:
    secretName: {{ $name }}-ca
---
# A self-signed serving certificate would change caBundle at each renewal, before the pods had the new files.
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "kbguard.metadata" (list . "-ca") | nindent 2 }}
spec:
  isCA: true
  commonName: kbguard CA
  secretName: {{ $name }}-ca
  duration: 87600h
  privateKey:
    rotationPolicy: Never
  issuerRef:
    kind: Issuer
    name: {{ $name }}-root
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "kbguard.metadata" (list . "-root") | nindent 2 }}
spec:
  selfSigned: {}
{{- end }}
{{- end }}
