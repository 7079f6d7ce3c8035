#!/usr/bin/env bash
# Usage: run.sh BUILD_FOLDER [SECONDS [TARGET...]]
# Fuzzes each target, one for each core at a time. An input that fails is left in BUILD_FOLDER/found/;
# once the fault is mended, put it in corpus/, where the tests replay it.
set -euo pipefail
corpus=$(realpath "$(dirname "${BASH_SOURCE[0]}")/corpus")
cd "$1"
seconds=${2:-600}
targets=("${@:3}")
[ ${#targets[@]} -gt 0 ] || mapfile -t targets < <(ls "$corpus")

fuzz() {
  mkdir -p "grown/$3" found
  if FUZZ_TARGET=$3 ./fuzz "grown/$3" "$1/$3" -max_total_time="$2" -max_len=4096 -timeout=20 \
    -artifact_prefix="found/$3-" >"$3.log" 2>&1 </dev/null; then
    echo "$3: $(grep '^Done' "$3.log")"
  else
    echo "$3 failed; see $PWD/$3.log"
    return 1
  fi
}
export -f fuzz
printf '%s\n' "${targets[@]}" | xargs -n 1 -P "$(nproc)" bash -c 'fuzz "$@"' fuzz "$corpus" "$seconds"
