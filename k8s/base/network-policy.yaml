apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: pagewarden
  labels: {app.kubernetes.io/name: pagewarden}
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: pagewarden}
  policyTypes: [Ingress, Egress]
  ingress:
    # The namespaces of agents, and of Prometheus.
    - from:
        - namespaceSelector:
            matchLabels: {pagewarden-access: "true"}
      ports:
        - {port: grpc}
        - {port: http}
  egress:
    - to:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: kube-system}
      ports:
        - {port: 53, protocol: UDP}
        - {port: 53, protocol: TCP}
    # Upstream APIs, token endpoints and issuers. Link-local addresses are the cloud's own services.
    - to:
        - ipBlock: {cidr: 0.0.0.0/0, except: [169.254.0.0/16]}
      ports:
        - {port: 443}
