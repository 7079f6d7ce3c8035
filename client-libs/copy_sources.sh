#!/usr/bin/env bash
# usage: copy_sources.sh FOLDER PATTERN...
# Copies the licence and the matching files of the project's root into a client's folder, so that it
# builds alone. Each copy of a source says that it is one.
set -euo pipefail
folder=$(realpath "$1")
cd "$(dirname "${BASH_SOURCE[0]}")/.."

cp LICENSE "$folder"
for pattern in "${@:2}"; do
  for file in $pattern; do
    case $file in
      *.proto) comment=// ;;
      *) comment='#' ;;
    esac
    mkdir -p "$folder/${file%/*}"
    echo "$comment Copied by dev.sh from the project's root. Do not edit." | cat - "$file" >"$folder/$file"
  done
done
