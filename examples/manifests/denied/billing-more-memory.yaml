# More memory for the month's end, but more than any node has. The running pod would be replaced by a Pending one.
apiVersion: operations.kubeblocks.io/v1alpha1
kind: OpsRequest
metadata:
  name: billing-more-memory
  namespace: default
spec:
  clusterName: billing
  type: VerticalScaling
  verticalScaling:
    - componentName: postgresql
      requests: { cpu: '2', memory: 48Gi }
      limits: { cpu: '2', memory: 48Gi }
