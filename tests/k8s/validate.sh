#!/usr/bin/env bash
# Usage: validate.sh [PORT]. Takes PORT to PORT+2 on loopback, and needs micromamba.
# Applies both overlays to a real API server under restricted Pod Security. There is no kubelet, so
# the controllers create the pods and nothing runs them.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
root=$PWD port=${1:-17443} work=$(mktemp -d) pids=()
tools=${XDG_CACHE_HOME:-$HOME/.cache}/real-upstreams/kube/bin

finish() {
  for pid in "${pids[@]}"; do
    kill "$pid" || continue
    wait "$pid" || true
  done 2>/dev/null
  rm -rf "$work"
}
trap finish EXIT
fail() { echo "FAILED: $*" >&2; exit 1; }
kubectl() {
  "$tools/kubectl" --kubeconfig "$work/server/kubeconfig" --cache-dir "$work/cache" --warnings-as-errors "$@"
}
k() { kubectl -n pagewarden "$@"; }
await() { k wait --timeout=120s "$@" >/dev/null || { k get events >&2; fail "waiting for $*"; }; }

tests/servers/kube.sh "$work/server" "$port" >"$work/server.out" &
pids=("$!")
until grep -qsx ready "$work/server.out"; do
  kill -0 "${pids[0]}" 2>/dev/null || fail "the API server did not start"
  sleep 0.2
done
"$tools/kube-controller-manager" --kubeconfig "$work/server/kubeconfig" --secure-port 0 --leader-elect=false \
  --horizontal-pod-autoscaler-sync-period 1s \
  --controllers deployment,replicaset,statefulset,horizontalpodautoscaling,disruption,serviceaccount,garbagecollector \
  >"$work/controllers.log" 2>&1 &
pids=("$!" "${pids[@]}")
kubectl version

echo "== The namespace and secrets, by the commands of docs/kubernetes.md"
cp -r k8s "$work"
cd "$work"
cp server/ca.crt tls.crt
cp server/tls.key .
export UPSTREAM_TOKEN=example
# shellcheck disable=SC1090,SC2016 # The backticks are Markdown's.
source <(sed -n '/^```sh$/,/^```$/{/^```$/q; /^```/!p}' "$root/docs/kubernetes.md")
await --for=create serviceaccount/default

for overlay in k8s/overlays/*; do
  echo "== $overlay"
  k apply --validate=strict -k "$overlay"
  # Only the autoscaler asks for a second pod, and only admitted pods are counted.
  await --for=jsonpath='{.status.replicas}'=2 deployment/pagewarden
  await --for=jsonpath='{.status.expectedPods}'=2 poddisruptionbudget/pagewarden
  for redis in $(k get statefulsets -o name); do await --for=jsonpath='{.status.replicas}'=1 "$redis"; done
  k get pods
  k delete --cascade=foreground --timeout=120s -k "$overlay" >/dev/null
done

echo "== A privileged variant"
# Not `privileged: true`, which this server refuses before Pod Security has seen it.
mkdir privileged
cat >privileged/kustomization.yaml <<'END'
resources: [../k8s/overlays/external-redis]
patches:
  - target: {kind: Deployment}
    patch: |
      - op: replace
        path: /spec/template/spec/containers/0/securityContext
        value: {runAsUser: 0, runAsNonRoot: false, capabilities: {add: [SYS_ADMIN]}}
END
if k apply -k privileged >/dev/null 2>refusal; then fail "it drew no warning"; fi
grep 'violate PodSecurity "restricted.*SYS_ADMIN' refusal || fail "$(<refusal)"
# A warning does not stop the Deployment from being stored. Its pods are what is refused.
await --for=condition=ReplicaFailure deployment/pagewarden
k get deployment/pagewarden -o jsonpath='{.status.conditions[*].message}' |
  grep -o 'forbidden: violates PodSecurity "restricted' || fail "its pods failed for another reason"
[ -z "$(k get pods -o name)" ] || fail "a privileged pod was admitted"
echo "Both overlays are accepted, and the privileged variant is refused."
