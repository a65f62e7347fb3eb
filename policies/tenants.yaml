# For a cluster whose tenants are not trusted: they cannot waive a rule, or learn what is in another namespace.
apiVersion: kbguard.io/v1
kind: Config

skipAnnotation:
  allowed: false

scheduling:
  # Add the schedulers that you run beside the default one.
  schedulers: []

tenants:
  restoreUsers: ['system:serviceaccount:velero:*']
  requestBeforeCluster: deny
  seeOtherNamespaces: false
  useOtherClusters: false
