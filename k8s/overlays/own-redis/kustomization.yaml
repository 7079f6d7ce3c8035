apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: pagewarden
resources:
  - ../../base
  - redis.yaml
  - network-policy.yaml
configMapGenerator:
  - name: pagewarden-redis-address
    literals: ["url=redis://pagewarden-redis:6379"]
  - name: pagewarden-redis
    files: [redis.conf]
