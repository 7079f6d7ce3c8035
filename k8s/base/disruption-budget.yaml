apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: pagewarden
  labels: {app.kubernetes.io/name: pagewarden}
spec:
  maxUnavailable: 1
  # Without Redis no pod is ready, and that must not block a node's drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: pagewarden}
