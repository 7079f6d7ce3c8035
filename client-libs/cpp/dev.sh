#!/usr/bin/env bash
# Tests the C++ client as an installed package. The service's own build generates and lints it.
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
root=$(cd "$here/../.." && pwd)

run_tests() {
  PAGEWARDEN=$(realpath "${PAGEWARDEN:-$root/build/pagewarden}")
  export PAGEWARDEN
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  cmake --install "$root/build" --component client --prefix "$scratch/prefix" >/dev/null
  cp -r "$here/test" "$scratch"
  # shellcheck disable=SC2016 # The backticks are Markdown's.
  sed -n '/^```cpp$/,/^```$/{/^```/!p}' "$here/README.md" >"$scratch/test/readme_example.cc"
  CC=${CC:-clang-19} CXX=${CXX:-clang++-19} cmake -S "$scratch/test" -B "$scratch/build" -G Ninja \
    -DCMAKE_PREFIX_PATH="$scratch/prefix" >/dev/null
  cmake --build "$scratch/build"
  /usr/bin/python3 -B "$root/tests/clients/with_service.py" "$scratch/build/scenarios" --gtest_brief=1
}

case ${1:-} in
  generate | lint) ;;
  test) run_tests ;;
  *) echo "usage: $0 generate | lint | test" >&2; exit 2 ;;
esac
