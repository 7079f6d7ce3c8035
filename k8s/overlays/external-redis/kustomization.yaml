apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: pagewarden
resources:
  - ../../base
  - network-policy.yaml
configMapGenerator:
  - name: pagewarden-redis-address
    # Put your Redis here, and in network-policy.yaml.
    literals: ["url=rediss://redis.example.com:6380"]
