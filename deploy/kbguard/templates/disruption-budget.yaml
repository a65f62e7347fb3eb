apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "kbguard.metadata" (list . "") | nindent 2 }}
spec:
  # Neither a lone replica nor a broken one may block a node's drain.
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "kbguard.selector" . | nindent 6 }}
