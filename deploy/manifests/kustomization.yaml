apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - namespace.yaml
  - kbguard.yaml
images:
  - name: registry.invalid/kbguard
    # Name the image that you built and pushed.
    newName: registry.invalid/kbguard
