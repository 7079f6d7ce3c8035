#!/usr/bin/env bash
# Tests the C++ client as an installed package. The service's own build compiles and lints it.
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
root=$(cd "$here/../.." && pwd)
export CC=${CC:-clang-19} CXX=${CXX:-clang++-19}

# What the folder needs in order to build alone. Generated C++ suits only one version of protobuf,
# so it holds the protos and not stubs.
generate() {
  rm -rf "$here"/{cmake,proto}
  "$here/../copy_sources.sh" "$here" cmake/Protos.cmake proto/pagewarden/{v1,rpc/v1}/'*.proto'
}

# Stops short of compiling, which the service's build has done with the same sources.
check_copy() {
  cp -r "$here" "$scratch/copy"
  cmake -S "$scratch/copy" -B "$scratch/alone" -G Ninja >/dev/null
  cmake --build "$scratch/alone" --target cmake_object_order_depends_target_pagewarden_client >/dev/null
}

run_tests() {
  PAGEWARDEN=$(realpath "${PAGEWARDEN:-$root/build/pagewarden}")
  export PAGEWARDEN
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  check_copy
  cmake --install "$root/build" --component client --prefix "$scratch/prefix" >/dev/null
  cp -r "$here/test" "$scratch"
  # shellcheck disable=SC2016 # The backticks are Markdown's.
  sed -n '/^```cpp$/,/^```$/{/^```/!p}' "$here/README.md" >"$scratch/test/readme_example.cc"
  cmake -S "$scratch/test" -B "$scratch/build" -G Ninja \
    -DCMAKE_PREFIX_PATH="$scratch/prefix" >/dev/null
  cmake --build "$scratch/build"
  /usr/bin/python3 -B "$root/tests/clients/with_service.py" "$scratch/build/scenarios" --gtest_brief=1
}

case ${1:-} in
  generate) generate ;;
  lint) ;;
  test) run_tests ;;
  *) echo "usage: $0 generate | lint | test" >&2; exit 2 ;;
esac
