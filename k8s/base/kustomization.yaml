# Not for use alone: an overlay says where Redis is, and opens the way to it.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - deployment.yaml
  - services.yaml
  - autoscaler.yaml
  - disruption-budget.yaml
  - network-policy.yaml
# The name gets a hash of the content, so an edit is a rollout, and a bad one stops at its first pod.
configMapGenerator:
  - name: pagewarden
    files: [pagewarden.yaml]
