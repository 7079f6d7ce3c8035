# Resolves to every ready pod, for gRPC clients that balance each call with round_robin.
apiVersion: v1
kind: Service
metadata:
  name: pagewarden-headless
  labels: {app.kubernetes.io/name: pagewarden}
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: pagewarden}
  ports:
    - {name: grpc, port: 7420, targetPort: grpc, appProtocol: tls}
---
# Balances connections, not calls. max_connection_age keeps a gRPC client from staying on one pod.
apiVersion: v1
kind: Service
metadata:
  name: pagewarden
  labels: {app.kubernetes.io/name: pagewarden}
spec:
  selector: {app.kubernetes.io/name: pagewarden}
  ports:
    - {name: grpc, port: 7420, targetPort: grpc, appProtocol: tls}
    - {name: http, port: 7421, targetPort: http, appProtocol: https}
