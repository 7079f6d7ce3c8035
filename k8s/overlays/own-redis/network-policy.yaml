apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: pagewarden-to-redis
  labels: {app.kubernetes.io/name: pagewarden}
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: pagewarden}
  policyTypes: [Egress]
  egress:
    - to:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: pagewarden-redis}
      ports:
        - {port: 6379}
---
# Only the service reaches Redis, and Redis reaches nothing.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: pagewarden-redis
  labels: {app.kubernetes.io/name: pagewarden-redis}
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: pagewarden-redis}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: pagewarden}
      ports:
        - {port: redis}
