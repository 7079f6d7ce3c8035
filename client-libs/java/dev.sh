#!/usr/bin/env bash
# Refreshes the copy of the protos, or tests the Java example. The test needs the service's binary in
# PAGEWARDEN.
set -euo pipefail
[ -z "${PAGEWARDEN:-}" ] || PAGEWARDEN=$(realpath "$PAGEWARDEN")
cd "$(dirname "${BASH_SOURCE[0]}")"
root=$(realpath ../..)

case ${1:-} in
  generate)
    rm -rf proto
    ../copy_sources.sh . 'proto/pagewarden/v1/*.proto'
    ;;
  lint) ;; # The test's build has the compiler's warnings on.
  test)
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
    # From a copy, since the folder must build alone.
    cp -r . "$work/copy"
    CLASSPATH=$("$work/copy/build.sh" "$work/classes")
    export CLASSPATH
    /usr/bin/python3 -B "$root/tests/clients/with_service.py" ./scenarios.sh "$work"
    ;;
  *) echo "usage: $0 generate | lint | test" >&2; exit 2 ;;
esac
