#!/usr/bin/env bash
# Lints, tests or runs the benchmarks. They need the Debian packages in packages.txt, and the
# service's binary in PAGEWARDEN with parse_floor beside it.
set -euo pipefail
[ -z "${PAGEWARDEN:-}" ] || PAGEWARDEN=$(realpath -s "$PAGEWARDEN")
cd "$(dirname "${BASH_SOURCE[0]}")"
export PATH="$PWD/node_modules/.bin:$PATH"
export npm_config_audit=false npm_config_fund=false npm_config_loglevel=error
python=/usr/bin/python3

install() {
  cmp -s package-lock.json node_modules/.installed && return
  npm ci --ignore-scripts >&2
  cp package-lock.json node_modules/.installed
}

case ${1:-} in
  generate) ;;
  lint)
    install
    if grep -n -m 3 '"resolved"' package-lock.json; then
      echo 'package-lock.json must not name a registry.' >&2
      exit 1
    fi
    prettier --check .
    eslint --max-warnings 0 .
    mypy --python-executable="$python" ./*.py
    ;;
  # At this size the figures mean nothing, but a wrong result still fails the run.
  test) install; exec "$python" -B run.py --scale 0.002 --runs 1 ;;
  run) install; exec "$python" -B run.py "${@:2}" ;;
  *) echo "usage: $0 generate | lint | test | run [MEASURE...]" >&2; exit 2 ;;
esac
