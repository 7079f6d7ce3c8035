apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: pagewarden
  labels: {app.kubernetes.io/name: pagewarden}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: pagewarden}
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 80}
  behavior:
    # A new pod gets its share only as clients reconnect, so wait out max_connection_age before adding more.
    scaleUp:
      policies:
        - {type: Percent, value: 100, periodSeconds: 300}
    scaleDown:
      policies:
        - {type: Pods, value: 1, periodSeconds: 60}
