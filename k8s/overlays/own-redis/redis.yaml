apiVersion: v1
kind: Service
metadata:
  name: pagewarden-redis
  labels: {app.kubernetes.io/name: pagewarden-redis}
spec:
  clusterIP: None
  # There is no other pod to turn to, and a cached "no such name" would prolong each restart.
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: pagewarden-redis}
  ports:
    - {name: redis, port: 6379, targetPort: redis}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: pagewarden-redis
  labels: {app.kubernetes.io/name: pagewarden-redis}
spec:
  serviceName: pagewarden-redis
  # A second would be a separate store, not a copy.
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: pagewarden-redis}
  template:
    metadata:
      labels: {app.kubernetes.io/name: pagewarden-redis}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        runAsGroup: 999
        fsGroup: 999
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: redis
          image: redis:7.2-bookworm
          command: [redis-server]
          args: [/etc/redis/redis.conf, --requirepass, $(REDISCLI_AUTH)]
          env:
            # Under this name, the probe's redis-cli finds it too.
            - name: REDISCLI_AUTH
              valueFrom:
                secretKeyRef: {name: pagewarden-redis, key: password}
          ports:
            - {name: redis, containerPort: 6379}
          # Passes while a long log is loading, which PING does not.
          livenessProbe:
            tcpSocket: {port: redis}
            periodSeconds: 10
            failureThreshold: 6
          readinessProbe:
            exec:
              command: [redis-cli, -e, -p, "6379", ping]
            periodSeconds: 5
            timeoutSeconds: 3
          resources:
            requests: {cpu: 250m, memory: 2Gi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/redis, readOnly: true}
            - {name: data, mountPath: /data}
      volumes:
        - name: config
          configMap: {name: pagewarden-redis}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 8Gi}
