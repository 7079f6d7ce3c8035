#!/usr/bin/env bash
# Usage: tidy.sh BUILD_FOLDER < FILES
# Runs clang-tidy on each file that has been compiled again since it last passed.
set -euo pipefail

check() {
  local build=$1 file=$2 stamp=$1/tidy/$2.passed object
  object=$(find "$build" -path "*.dir/*${file#tests/}.o" -print -quit)
  if [ -n "$object" ] && [ "$stamp" -nt "$object" ] && [ "$stamp" -nt .clang-tidy ]; then return; fi
  clang-tidy-19 -p "$build" --quiet "$file" 2> >(grep -v 'warnings\? generated' >&2) || return 1
  mkdir -p "$(dirname "$stamp")"
  touch "$stamp"
}
export -f check
xargs -n 1 -P "$(nproc)" bash -c 'check "$@"' check "$1"
