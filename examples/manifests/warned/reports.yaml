# A trial that became permanent. It starts, but it has no volume, so its data goes when its pod does.
apiVersion: apps.kubeblocks.io/v1
kind: Cluster
metadata:
  name: reports
  namespace: default
spec:
  terminationPolicy: Delete
  componentSpecs:
    - name: postgresql
      componentDef: postgresql-16
      replicas: 1
      resources:
        requests: { cpu: '1', memory: 2Gi }
        limits: { cpu: '1', memory: 2Gi }
