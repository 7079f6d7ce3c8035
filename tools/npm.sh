# shellcheck shell=bash
# Sourced by a part's dev.sh, from the folder that holds its package-lock.json.
export PATH="$PWD/node_modules/.bin:$PATH"
export npm_config_audit=false npm_config_fund=false npm_config_loglevel=error

# Does nothing while node_modules matches the lock. Leaves standard output to the caller.
npm_install() {
  cmp -s package-lock.json node_modules/.installed && return
  npm ci --ignore-scripts >&2
  cp package-lock.json node_modules/.installed
}

# A lock that names a registry would work only where that registry can be reached.
npm_check_lock() {
  if grep -n -m 3 '"resolved"' package-lock.json; then
    echo 'package-lock.json must not name a registry.' >&2
    exit 1
  fi
}
