#!/bin/sh
# Under failurePolicy Ignore, a webhook that the API server cannot reach looks like one that found nothing wrong.
set -eu

usage() {
  cat <<EOF
Usage: verify.sh [--namespace NAME] [--mode deny|warn|audit]

Dry-runs a bad Cluster in kubectl's current context, and fails unless kbguard refuses it. Nothing is stored.

  --namespace  where to try it: one that kbguard checks (default: default)
  --mode       kbguard's mode. With warn a warning is expected instead, and with audit a line in its log
EOF
}

pass() {
  echo "OK: $1"
  exit 0
}

fail() {
  printf '%s\n' "FAILED: $1" >&2
  exit 1
}

namespace=default
mode=deny
while [ $# -gt 0 ]; do
  case "$1 ${2-}" in
    '--namespace '?* | '-n '?*) namespace=$2 ;;
    '--mode deny' | '--mode warn' | '--mode audit') mode=$2 ;;
    '--help '* | '-h '*) usage && exit 0 ;;
    *) usage >&2 && exit 2 ;;
  esac
  shift 2
done

ours='{.items[*].webhooks[?(@.name=="clusters.kbguard.io")].clientConfig.service.namespace}'
home=$(kubectl get validatingwebhookconfigurations -o jsonpath="$ours") || fail 'kubectl could not ask the cluster.'
[ -n "$home" ] || fail 'the webhook clusters.kbguard.io is not registered in this cluster.'
home=${home%% *}

# A Fargate pod shares its address with its kubelet, which would get the API server's calls.
places='{range .items[*]}{.spec.nodeName} {.spec.containers[0].ports[0].containerPort}{"\n"}{end}'
if kubectl get pods --namespace "$home" --selector app.kubernetes.io/name=kbguard -o jsonpath="$places" 2>/dev/null |
  grep -q '^fargate-.* 10250$'; then
  fail "kbguard runs on Fargate, where port 10250 belongs to the kubelet. Set the chart's port to another, such as 9443."
fi

stored='{.spec.versions[?(@.storage==true)].name}'
version=$(kubectl get crd clusters.apps.kubeblocks.io --ignore-not-found -o jsonpath="$stored")
case $version in
  '') fail 'KubeBlocks is not installed, so there is no Cluster to try. Run this again once it is.' ;;
  v1alpha1) cluster_field='clusterDefinitionRef: kbguard-verify' component_field=componentDefRef ;;
  *) cluster_field='' component_field=componentDef ;;
esac

# Just after an upgrade of KubeBlocks, kubectl's cache lacks the new API version. This refreshes it.
kubectl api-resources --api-group apps.kubeblocks.io >/dev/null 2>&1 || true

# Its definition, memory and StorageClass are all wrong, so it is still bad with a policy or two turned off.
name=verify-$(date +%M%S)$(($$ % 1000))
admitted=true
answer=$(
  kubectl create --dry-run=server --namespace "$namespace" -f - 2>&1 <<EOF
apiVersion: apps.kubeblocks.io/$version
kind: Cluster
metadata:
  name: $name
spec:
  $cluster_field
  terminationPolicy: Delete
  componentSpecs:
    - name: main
      $component_field: kbguard-verify
      replicas: 1
      resources:
        limits: { cpu: 500m, memory: 512m }
      volumeClaimTemplates:
        - name: data
          spec:
            storageClassName: kbguard-verify
            accessModes: [ReadWriteOnce]
            resources:
              requests: { storage: 20Gi }
EOF
) || admitted=false
printf '%s\n\n' "$answer"

answer_has() {
  printf '%s\n' "$answer" | grep -Eq "$1"
}

logged() {
  kubectl logs --namespace "$home" --selector app.kubernetes.io/name=kbguard --since 5m --tail -1 |
    grep -q "\"name\":\"$name\".*\"action\":\"audit\""
}

if answer_has 'admission webhook "clusters.kbguard.io" denied the request'; then
  [ "$mode" = deny ] && pass "kbguard refused a bad Cluster in namespace $namespace."
  fail "kbguard refused the Cluster, so it is not in $mode mode. A new configuration can take two minutes to arrive."
elif answer_has 'failed calling webhook "clusters.kbguard.io"'; then
  fail 'the API server cannot reach kbguard, and is refusing new and changed Clusters.'
elif [ $admitted = false ]; then
  fail 'something other than kbguard refused the dry run, so it shows nothing.'
elif answer_has "^Warning: .*$name.*\[[a-z]+/[a-z-]+\]"; then
  [ "$mode" = warn ] && pass "kbguard warned of a bad Cluster in namespace $namespace. In warn mode it refuses nothing."
  fail 'kbguard answered with warnings and admitted the Cluster. If it is meant to be in warn mode, pass --mode warn.'
elif answer_has "^Warning: .*$name.* checked"; then
  fail 'kbguard answered, but could not check the Cluster. Its warning above says why.'
elif [ "$mode" = audit ] && logged; then
  pass "kbguard logged a bad Cluster in namespace $namespace. In audit mode it neither refuses nor warns."
fi
fail "the bad Cluster was admitted, with no sign that kbguard saw it. Check that:
  - its pods are ready: kubectl get pods --namespace $home
  - their log does not say that the API server does not trust the certificate
  - a firewall or NetworkPolicy does not keep the API server from their port
  - namespace $namespace is within webhook.namespaces, and has no label kbguard.io/enforce=off or exception
  - if kbguard is in audit mode, you passed --mode audit and its logLevel is info"
