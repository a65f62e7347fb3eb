apiVersion: v1
kind: Namespace
metadata:
  name: kbguard
  labels:
    pod-security.kubernetes.io/enforce: restricted
