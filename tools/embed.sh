#!/usr/bin/env bash
# Usage: embed.sh OUTPUT FILE...
# Writes text files of service/ as the {path, text} pairs that service/io/embedded.cc includes.
set -euo pipefail

for file in "${@:2}"; do
  printf '{"%s", R"embedded(' "${file##*service/}"
  cat "$file"
  printf ')embedded"},\n'
done >"$1"
