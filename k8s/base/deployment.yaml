apiVersion: apps/v1
kind: Deployment
metadata:
  name: pagewarden
  labels: {app.kubernetes.io/name: pagewarden}
spec:
  # No `replicas`: each apply would undo the autoscaler's choice.
  selector:
    matchLabels: {app.kubernetes.io/name: pagewarden}
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  # gRPC clients look a name up at most every 30 s. A faster rollout could replace every pod that they know.
  minReadySeconds: 30
  template:
    metadata:
      labels: {app.kubernetes.io/name: pagewarden}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # Covers the pause below and the drain that follows it.
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: pagewarden}
          matchLabelKeys: [pod-template-hash]
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: pagewarden}
          matchLabelKeys: [pod-template-hash]
      containers:
        - name: pagewarden
          image: pagewarden:0.1.0
          args: [serve, --config, /etc/pagewarden/pagewarden.yaml]
          env:
            - name: REDIS_URL
              valueFrom:
                configMapKeyRef: {name: pagewarden-redis-address, key: url}
          ports:
            - {name: grpc, containerPort: 7420}
            - {name: http, containerPort: 7421}
          startupProbe:
            httpGet: {path: /healthz, port: http, scheme: HTTPS}
            periodSeconds: 1
            timeoutSeconds: 3
            failureThreshold: 60
          # Passes without Redis, since a restart would not bring Redis back.
          livenessProbe:
            httpGet: {path: /healthz, port: http, scheme: HTTPS}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 3
          readinessProbe:
            httpGet: {path: /readyz, port: http, scheme: HTTPS}
            periodSeconds: 5
            timeoutSeconds: 3
            failureThreshold: 2
          lifecycle:
            # Keeps serving until the Services have dropped this pod. SIGTERM then starts the drain.
            preStop:
              sleep: {seconds: 10}
          # No CPU limit: a throttled event loop is late to renew its leases.
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/pagewarden, readOnly: true}
            - {name: secrets, mountPath: /run/pagewarden/secrets, readOnly: true}
            - {name: redis, mountPath: /run/pagewarden/redis, readOnly: true}
            - {name: tls, mountPath: /run/pagewarden/tls, readOnly: true}
      volumes:
        - name: config
          configMap: {name: pagewarden}
        - name: secrets
          secret: {secretName: pagewarden, defaultMode: 0440}
        - name: redis
          secret: {secretName: pagewarden-redis, defaultMode: 0440}
        - name: tls
          secret: {secretName: pagewarden-tls, defaultMode: 0440}
