#!/usr/bin/env bash
# Lints, tests or photographs the dashboard. The last two need the service's binary in PAGEWARDEN.
set -euo pipefail
[ -z "${PAGEWARDEN:-}" ] || PAGEWARDEN=$(realpath "$PAGEWARDEN")
[ -z "${2:-}" ] || folder=$(realpath -m "$2")
cd "$(dirname "${BASH_SOURCE[0]}")"
# shellcheck source=tools/npm.sh
source ../../tools/npm.sh

run_prettier() { prettier --config package.json "$1" ./*.js ../../service/dashboard/*.{js,css,html}; }

case ${1:-} in
  generate) ;;
  format)
    npm_install
    run_prettier --write >/dev/null
    ;;
  lint)
    npm_install
    npm_check_lock
    run_prettier --check
    cd ../..
    tsc --allowJs --checkJs --strict --noEmit --skipLibCheck --target es2022 --module es2022 \
      service/dashboard/*.js
    eslint --max-warnings 0 --config tests/dashboard/eslint.config.js {service,tests}/dashboard
    ;;
  test)
    : "${PAGEWARDEN:?must name the pagewarden binary}"
    npm_install
    timeout 280 node --test ./*.test.js
    ;;
  screenshots)
    : "${PAGEWARDEN:?must name the pagewarden binary}"
    npm_install
    timeout 280 node screenshots.js "${folder:?name the folder to write to}"
    ;;
  *) echo "usage: $0 generate | format | lint | test | screenshots FOLDER" >&2; exit 2 ;;
esac
