# In no kustomization, so that `kubectl delete -k` leaves the secrets and Redis's volume alone.
apiVersion: v1
kind: Namespace
metadata:
  name: pagewarden
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
