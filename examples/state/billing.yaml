# A database that is already there. An OpsRequest is judged by what it would make of it.
apiVersion: v1
kind: Namespace
metadata:
  name: default
---
apiVersion: apps.kubeblocks.io/v1
kind: Cluster
metadata:
  name: billing
  namespace: default
spec:
  terminationPolicy: Delete
  componentSpecs:
    - name: postgresql
      componentDef: postgresql-16-1.0.2
      replicas: 1
      resources:
        requests: { cpu: '1', memory: 4Gi }
        limits: { cpu: '1', memory: 4Gi }
      volumeClaimTemplates:
        - name: data
          spec:
            accessModes: [ReadWriteOnce]
            resources:
              requests: { storage: 50Gi }
