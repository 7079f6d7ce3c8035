#!/usr/bin/env bash
# Lints or runs the tests of the MCP server. They need the service's binary in PAGEWARDEN.
set -euo pipefail
[ -z "${PAGEWARDEN:-}" ] || PAGEWARDEN=$(realpath "$PAGEWARDEN")
cd "$(dirname "${BASH_SOURCE[0]}")"
export PATH="$PWD/node_modules/.bin:$PATH"
export npm_config_audit=false npm_config_fund=false npm_config_loglevel=error

install() {
  cmp -s package-lock.json node_modules/.installed && return
  npm ci --ignore-scripts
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
    ;;
  test)
    : "${PAGEWARDEN:?must name the pagewarden binary}"
    install
    timeout 900 node --test ./*.test.js
    ;;
  *) echo "usage: $0 generate | lint | test" >&2; exit 2 ;;
esac
