#!/usr/bin/env bash
# Regenerates, lints or tests the Go client. The tests need the service's binary in PAGEWARDEN.
set -euo pipefail
[ -z "${PAGEWARDEN:-}" ] || PAGEWARDEN=$(realpath "$PAGEWARDEN")
cd "$(dirname "${BASH_SOURCE[0]}")"
root=$(realpath ../..)

GOCODE=/usr/share/gocode/src
MODULES=(
  github.com/golang/protobuf golang.org/x/{net,sys,text} google.golang.org/{genproto,grpc,protobuf}
)
export GOFLAGS='-mod=mod -buildvcs=false' GOPROXY=off GOWORK=off CGO_ENABLED=0

# Makes a module outside the checkout that requires a copy of this one, and goes there. Debian's
# sources stand in for the module proxy.
enter_consumer() {
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  mkdir -p "$work/consumer/example"
  cp -r . "$work/pagewarden"
  mv "$work/pagewarden/scenarios" "$work/consumer"
  # shellcheck disable=SC2016 # The backticks are Markdown's.
  sed -n '/^```go$/,/^```$/{/^```/!p}' README.md >"$work/consumer/example/main.go"
  cd "$work/consumer"
  printf 'module consumer\n\ngo 1.19\n' >go.mod

  local module unused edits=(-require=pagewarden@v0.0.0 -replace=pagewarden=../pagewarden)
  # Go wants a go.mod for everything that a dependency requires, even if nothing imports it.
  for module in "${MODULES[@]}"; do
    for unused in $(go mod edit -json "$GOCODE/$module/go.mod" |
      sed -n 's|^\t\t\t"Path": "\(.*\)",$|\1|p'); do
      mkdir -p "../unused/$unused"
      echo "module $unused" >"../unused/$unused/go.mod"
      edits+=("-replace=$unused=../unused/$unused")
    done
  done
  for module in "${MODULES[@]}"; do edits+=("-replace=$module=$GOCODE/$module"); done
  go mod edit "${edits[@]}"
}

case ${1:-} in
  generate)
    cp "$root/LICENSE" .
    rm -rf pagewardenv1
    protoc -I "$root/proto" --go_out=module=pagewarden:. --go-grpc_out=module=pagewarden:. \
      "$root"/proto/pagewarden/v1/*.proto
    ;;
  lint)
    enter_consumer
    gofmt -d "$work" | diff /dev/null -
    go vet pagewarden/... ./...
    ;;
  test)
    enter_consumer
    go build -o example/example ./example
    go test -vet=off -c -o scenarios.test ./scenarios
    /usr/bin/python3 -B "$root/tests/clients/with_service.py" ./scenarios.test -test.v -test.timeout=4m
    ;;
  *) echo "usage: $0 generate | lint | test" >&2; exit 2 ;;
esac
