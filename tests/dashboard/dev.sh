#!/usr/bin/env bash
# Lints, tests or photographs the dashboard. The last two need the service's binary in PAGEWARDEN.
set -euo pipefail
[ -z "${PAGEWARDEN:-}" ] || PAGEWARDEN=$(realpath "$PAGEWARDEN")
[ -z "${2:-}" ] || folder=$(realpath -m "$2")
cd "$(dirname "${BASH_SOURCE[0]}")"
export PATH="$PWD/node_modules/.bin:$PATH"
export npm_config_audit=false npm_config_fund=false npm_config_loglevel=error

install() {
  cmp -s package-lock.json node_modules/.installed && return
  npm ci --ignore-scripts
  cp package-lock.json node_modules/.installed
}

run_prettier() { prettier --config package.json "$1" ./*.js ../../service/dashboard/*.{js,css,html}; }

case ${1:-} in
  generate) ;;
  format)
    install
    run_prettier --write >/dev/null
    ;;
  lint)
    install
    if grep -n -m 3 '"resolved"' package-lock.json; then
      echo 'package-lock.json must not name a registry.' >&2
      exit 1
    fi
    run_prettier --check
    cd ../..
    tsc --allowJs --checkJs --strict --noEmit --skipLibCheck --target es2022 --module es2022 \
      service/dashboard/*.js
    eslint --max-warnings 0 --config tests/dashboard/eslint.config.js {service,tests}/dashboard
    ;;
  test)
    : "${PAGEWARDEN:?must name the pagewarden binary}"
    install
    timeout 280 node --test ./*.test.js
    ;;
  screenshots)
    : "${PAGEWARDEN:?must name the pagewarden binary}"
    install
    timeout 280 node screenshots.js "${folder:?name the folder to write to}"
    ;;
  *) echo "usage: $0 generate | format | lint | test | screenshots FOLDER" >&2; exit 2 ;;
esac
