# One control-plane node, which takes no databases, and two workers.
apiVersion: v1
kind: Node
metadata:
  name: control-1
  labels:
    kubernetes.io/hostname: control-1
    topology.kubernetes.io/zone: zone-a
spec:
  taints:
    - { key: node-role.kubernetes.io/control-plane, effect: NoSchedule }
status:
  allocatable: { cpu: '4', memory: 8Gi, pods: '110' }
---
apiVersion: v1
kind: Node
metadata:
  name: worker-1
  labels:
    kubernetes.io/hostname: worker-1
    topology.kubernetes.io/zone: zone-a
status:
  allocatable: { cpu: '8', memory: 32Gi, pods: '110' }
---
apiVersion: v1
kind: Node
metadata:
  name: worker-2
  labels:
    kubernetes.io/hostname: worker-2
    topology.kubernetes.io/zone: zone-b
status:
  allocatable: { cpu: '8', memory: 32Gi, pods: '110' }
