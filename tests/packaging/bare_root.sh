#!/usr/bin/env bash
# Tries the package, the Dockerfile and a clone in minimal Debian 12 roots, under build-roots/.
set -euo pipefail
umask 022
caller=$PWD
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
# shellcheck source=tests/packaging/roots.sh
source tests/packaging/roots.sh
# shellcheck source=tests/packaging/dockerfile.sh
source tests/packaging/dockerfile.sh

usage() {
  cat <<'END'
usage: ./dev bare-root [STEP]
  clone          run ./dev demo and ./dev test in a clone of HEAD
  image          run the instructions of HEAD's Dockerfile, and then its entrypoint
  package [DEB]  install, use and purge a package; by default the one that image built
With no step, all three. The root of a step that fails stays in build-roots/. Compiled objects are
kept there too, and shared by the steps; remove the folder to start from nothing.
END
}

# A lasting clone, so that a file's time changes only when the file does.
update_checkout() {
  [ -d "$roots/checkout" ] || git init -q "$roots/checkout"
  git bundle create -q "$roots/head.bundle" HEAD
  git -C "$roots/checkout" fetch -q "$roots/head.bundle" HEAD
  git -C "$roots/checkout" checkout -qf --detach FETCH_HEAD
  rm "$roots/head.bundle"
}

# Each root installs its own packages, and configures and links afresh. Only compiling is shared.
lend_objects() { [ ! -d "$roots/objects" ] || cp -a "$roots/objects" "$1/build"; }

keep_objects() {
  [ -f "$1/build/build.ninja" ] || return 0
  rm -rf "$roots/objects"
  cp -a "$1/build" "$roots/objects"
  rm -rf "$roots"/objects/{CMakeCache.txt,pagewarden,*.deb,_CPack_Packages}
}

# What ./dev test needs to reach npm and conda-forge as the host does.
lend_registries() {
  local key value
  if command -v npm >/dev/null; then
    for key in registry proxy https-proxy noproxy; do
      value=$(npm config get "$key")
      [ "${value:-null}" = null ] || echo "$key=$value"
    done >"$1/root/.npmrc"
  fi
  if value=$(command -v micromamba); then cp -L "$value" "$1/usr/local/bin"; fi
}

# check_serving ROOT USER PORTS COMMAND...: the command, as process 1, becomes ready and ends well on
# SIGTERM.
check_serving() {
  local answer
  answer=$(user=$2 offline=1 inside "$1" bash -c "$(<tests/packaging/serve_once.sh)" serve_once "${@:3}") ||
    fail "the service ended with status $?"
  [ "$answer" = ready ] || fail "the service did not become ready on ports $3"
}

check_clone() {
  update_checkout
  new_root clone
  cp -a "$roots/checkout" "$roots/clone/src"
  lend_objects "$roots/clone/src"
  lend_registries "$roots/clone"
  say "./dev demo"
  folder=/src inside clone ./dev demo
  keep_objects "$roots/clone/src"
  say "./dev test"
  folder=/src inside clone ./dev test
  remove_root clone
}

check_image() {
  update_checkout
  run_dockerfile "$roots/checkout"
  say "the entrypoint"
  [[ $image_user =~ ^[1-9][0-9]*:[1-9][0-9]*$ ]] || fail "the image's user must be numeric, and not root"
  user=$image_user offline=1 inside stage-final "${image_entrypoint[@]}" demo
  check_serving stage-final "$image_user" "${image_ports[*]}" "${image_entrypoint[@]}" "${image_arguments[@]}"
  cp "$roots"/stage-build/src/build/pagewarden_*.deb "$roots/pagewarden.deb"
  remove_root stage-build
  remove_root stage-final
}

check_package() {
  local root=$roots/package command left
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -y --no-install-recommends)
  [ -f "$1" ] || fail "there is no $1; name a package, or run the image step first"
  new_root package
  cp "$1" "$root/tmp/new.deb"
  say "install"
  inside package "${apt[@]}" update
  inside package "${apt[@]}" install /tmp/new.deb >/dev/null
  left=$(find "$root/etc" -name 'redis-server*' -o -name pagewarden.service)
  [ -z "$left" ] || fail "installing set up a daemon: $left"
  [ -s "$root/usr/share/man/man1/pagewarden.1.gz" ] || fail "there is no manual page"

  say "use"
  user=65534:65534 offline=1 inside package pagewarden --version
  user=65534:65534 offline=1 inside package pagewarden demo

  say "the unit's command, as its user"
  read -ra command < <(sed -n 's/^ExecStart=//p' "$root/lib/systemd/system/pagewarden.service")
  inside package install -d -o pagewarden -g pagewarden -m 700 /var/lib/pagewarden
  check_serving package pagewarden:pagewarden '7420 7421' "${command[@]}"

  say "reinstall over a changed configuration"
  echo '# changed' >>"$root/etc/pagewarden/pagewarden.yaml"
  inside package dpkg -i /tmp/new.deb >/dev/null
  grep -qx '# changed' "$root/etc/pagewarden/pagewarden.yaml" || fail "the change was lost"

  say "purge"
  # The link that systemctl enable makes.
  mkdir -p "$root/etc/systemd/system/multi-user.target.wants"
  ln -s /lib/systemd/system/pagewarden.service "$root/etc/systemd/system/multi-user.target.wants"
  inside package "${apt[@]}" purge pagewarden >/dev/null
  left=$(find "$root" -mindepth 1 -name '*pagewarden*')
  [ -z "$left" ] || fail "the purge left: $left"
  remove_root package
}

case ${1:-all} in
  all | clone | image | package) ;;
  help | -h | --help) usage; exit ;;
  *) usage >&2; exit 2 ;;
esac
[ "$(id -u)" = 0 ] || fail "this needs root"
for program in debootstrap flock git ip python3 unshare; do
  command -v "$program" >/dev/null || fail "this needs $program"
done
# Closed to other users, since the roots hold set-user-id programs that get no updates.
install -d -m 700 "$roots"
exec 9>"$roots/lock"
flock -n 9 || fail "another run is using $roots"

case ${1:-all} in
  all) check_clone; check_image; check_package "$roots/pagewarden.deb" ;;
  clone) check_clone ;;
  image) check_image ;;
  package) check_package "$(cd "$caller" && realpath -m "${2:-$roots/pagewarden.deb}")" ;;
esac
say "passed: ${1:-all}"
