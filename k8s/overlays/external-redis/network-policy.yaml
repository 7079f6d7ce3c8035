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
    # Put your Redis's subnet and port here.
    - to:
        - ipBlock: {cidr: 10.0.0.0/8}
      ports:
        - {port: 6380}
