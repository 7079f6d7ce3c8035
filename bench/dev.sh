#!/usr/bin/env bash
# Lints, tests or runs the benchmarks. They need the Debian packages in packages.txt, and the
# service's binary in PAGEWARDEN with parse_floor beside it.
set -euo pipefail
[ -z "${PAGEWARDEN:-}" ] || PAGEWARDEN=$(realpath -s "$PAGEWARDEN")
cd "$(dirname "${BASH_SOURCE[0]}")"
# shellcheck source=tools/npm.sh
source ../tools/npm.sh
python=/usr/bin/python3

case ${1:-} in
  generate) ;;
  lint)
    npm_install
    npm_check_lock
    prettier --check .
    eslint --max-warnings 0 .
    mypy --python-executable="$python" ./*.py
    ;;
  # At this size the figures mean nothing, but a wrong result still fails the run.
  test) npm_install; exec "$python" -B run.py --scale 0.002 --runs 1 ;;
  run) npm_install; exec "$python" -B run.py "${@:2}" ;;
  *) echo "usage: $0 generate | lint | test | run [MEASURE...]" >&2; exit 2 ;;
esac
