{{- $name := include "kbguard.name" . }}
{{- $selfManaged := eq .Values.certificate.source "self-managed" }}
{{- if and .Values.hostNetwork (eq (int .Values.port) 10250) }}
{{- fail "with hostNetwork, port 10250 belongs to the kubelet: set `port` to a free one that the control plane can reach" }}
{{- end }}
{{- $placement := toJson (list .Values.podLabels .Values.nodeSelector .Values.tolerations) }}
{{- if and (regexMatch `eks.amazonaws.com/fargate-profile|"fargate"` $placement) (eq (int .Values.port) 10250) }}
{{- fail "on Fargate, port 10250 belongs to the kubelet: set `port` to another, such as 9443" }}
{{- end }}
{{- if eq (int .Values.port) (int .Values.metrics.port) }}
{{- fail "`port` and `metrics.port` must differ" }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "kbguard.metadata" (list . "") | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    rollingUpdate:
      {{- if .Values.hostNetwork }}
      # A new pod may need the ports of the one it replaces.
      maxSurge: 0
      maxUnavailable: 1
      {{- else }}
      maxSurge: 1
      maxUnavailable: 0
      {{- end }}
  selector:
    matchLabels:
      {{- include "kbguard.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "kbguard.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      annotations:
        # The one setting that needs a restart. Changing it here replaces the pods.
        kbguard.io/operator-namespaces: {{ join "," .Values.config.operator.namespaces | quote }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      serviceAccountName: {{ $name }}
      enableServiceLinks: false
      terminationGracePeriodSeconds: 45
      securityContext:
        {{- toYaml .Values.podSecurityContext | nindent 8 }}
      {{- if .Values.hostNetwork }}
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      {{- end }}
      {{- range $field := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" }}
      {{- with get $.Values $field }}
      {{- dict $field . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      affinity:
        {{- merge (deepCopy .Values.affinity) (include "kbguard.spread" . | fromYaml) | toYaml | nindent 8 }}
      containers:
        - name: kbguard
          {{- with .Values.image }}
          image: "{{ .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $.Chart.AppVersion }}{{ end }}"
          imagePullPolicy: {{ .pullPolicy }}
          {{- end }}
          args:
            - serve
            - --port={{ .Values.port }}
            - --metrics-port={{ .Values.metrics.port }}
            - --config=/etc/kbguard/config/config.yaml
            - --log-level={{ .Values.logLevel }}
            - --shutdown-delay=10
            {{- if (.Values.audit).enabled }}
            - --audit-lease={{ .Release.Namespace }}/{{ $name }}-audit
            {{- end }}
            - --webhook-configuration={{ $name }}
            {{- if $selfManaged }}
            - --tls-secret={{ .Release.Namespace }}/{{ include "kbguard.tlsSecret" . }}
            - --service={{ $name }}
            {{- else }}
            - --tls-cert=/etc/kbguard/tls/tls.crt
            - --tls-key=/etc/kbguard/tls/tls.key
            {{- end }}
          ports:
            - name: webhook
              containerPort: {{ .Values.port }}
            - name: metrics
              containerPort: {{ .Values.metrics.port }}
          startupProbe:
            httpGet: { path: /healthz, port: webhook, scheme: HTTPS }
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 150
          readinessProbe:
            httpGet: { path: /readyz, port: webhook, scheme: HTTPS }
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            httpGet: { path: /healthz, port: webhook, scheme: HTTPS }
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - { name: config, mountPath: /etc/kbguard/config, readOnly: true }
            {{- if not $selfManaged }}
            - { name: tls, mountPath: /etc/kbguard/tls, readOnly: true }
            {{- end }}
      volumes:
        - name: config
          configMap:
            name: {{ $name }}
        {{- if not $selfManaged }}
        - name: tls
          secret:
            secretName: {{ include "kbguard.tlsSecret" . }}
        {{- end }}
