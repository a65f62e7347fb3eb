# Written for a larger cluster: three replicas, each on its own node. Here only two nodes take databases,
# so the third pod would stay Pending.
apiVersion: apps.kubeblocks.io/v1
kind: Cluster
metadata:
  name: search
  namespace: default
spec:
  terminationPolicy: Delete
  componentSpecs:
    - name: data
      componentDef: elasticsearch-8
      replicas: 3
      resources:
        requests: { cpu: '1', memory: 4Gi }
        limits: { cpu: '1', memory: 4Gi }
      volumeClaimTemplates:
        - name: data
          spec:
            accessModes: [ReadWriteOnce]
            resources:
              requests: { storage: 100Gi }
      schedulingPolicy:
        affinity:
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              - topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels:
                    app.kubernetes.io/instance: search
                    apps.kubeblocks.io/component-name: data
