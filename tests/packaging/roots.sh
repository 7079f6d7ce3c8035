# Minimal Debian 12 roots under $roots, and commands run inside them.
# shellcheck shell=bash
roots=$PWD/build-roots

fail() { echo "bare-root: $*" >&2; exit 1; }
say() { printf '\n== %s\n' "$*" >&2; }

# The host's sources of Debian 12, as lines of sources.list.
host_sources() {
  # shellcheck disable=SC2016 # The fields are apt's.
  apt-get indextargets --format 'deb $(REPO_URI) $(CODENAME) main' 'Origin: Debian' 'Component: main' |
    grep -E ' bookworm(-[a-z]+)? ' | grep -v -- -backports | sort -u
}

make_base() {
  local mirror proxy=''
  mirror=$(host_sources | awk '$3 == "bookworm" { print $2; exit }') || true
  [ -n "$mirror" ] || fail "apt has no source of Debian 12; add one, and run apt-get update"
  eval "$(apt-config shell proxy Acquire::http::Proxy)"
  say "debootstrap"
  rm -rf --one-file-system "$roots/base.new"
  # apt cannot reach an https source without the certificates.
  local extra=()
  if host_sources | grep -q '^deb https:'; then extra=(--include=ca-certificates); fi
  http_proxy=${proxy:-${http_proxy:-}} unshare --mount --pid --fork --kill-child --mount-proc \
    debootstrap --variant=minbase "${extra[@]}" bookworm "$roots/base.new" "$mirror" >"$roots/debootstrap.log" ||
    fail "debootstrap failed; see $roots/debootstrap.log"
  # As in a container image, apt starts with no lists.
  rm -rf "$roots"/base.new/var/{cache/apt/archives/*.deb,lib/apt/lists/*}
  mv "$roots/base.new" "$roots/base"
}

# new_root NAME: a bare root that reaches the network as the host does.
new_root() {
  local root=$roots/$1
  [ -d "$roots/base" ] || make_base
  remove_root "$1"
  cp -a "$roots/base" "$root"
  host_sources >"$root/etc/apt/sources.list"
  apt-config dump Acquire::http Acquire::https Acquire::Check-Date Acquire::Check-Valid-Until \
    >"$root/etc/apt/apt.conf.d/90host"
  cp --remove-destination /etc/hosts /etc/resolv.conf "$root/etc"
  if [ -d /usr/local/share/ca-certificates ]; then
    cp -rL /usr/local/share/ca-certificates "$root/usr/local/share"
    if [ -x "$root/usr/sbin/update-ca-certificates" ]; then inside "$1" update-ca-certificates >/dev/null; fi
  fi
  # As in a container image, packages start no daemons.
  printf '#!/bin/sh\nexit 101\n' >"$root/usr/sbin/policy-rc.d"
  chmod +x "$root/usr/sbin/policy-rc.d"
}

remove_root() { rm -rf --one-file-system "${roots:?}/${1:?}"; }

# [user=UID:GID] [folder=PATH] [offline=1] inside NAME COMMAND...
# The command is process 1 of its own namespaces, so its mounts and its children end with it.
# An offline one has a loopback of its own, and five minutes.
inside() {
  local limit=() variable environment=(
    PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
    NODE_EXTRA_CA_CERTS=/etc/ssl/certs/ca-certificates.crt
  )
  [ -n "${user:-}" ] || environment+=(HOME=/root)
  for variable in {http,https,no}_proxy {HTTP,HTTPS,NO}_PROXY; do
    [ -z "${!variable:-}" ] || environment+=("$variable=${!variable}")
  done
  [ -z "${offline:-}" ] || limit=(timeout -s KILL 300)
  # shellcheck disable=SC2016 # The inner shell expands these.
  "${limit[@]}" unshare --mount --pid --fork --kill-child ${offline:+--net} sh -ec '
    root=$1 user=$2 offline=$3
    shift 3
    [ -z "$offline" ] || ip link set lo up
    mount -t proc proc "$root/proc"
    mount -t sysfs -o ro sysfs "$root/sys"
    mount -t devpts -o newinstance,ptmxmode=666 devpts "$root/dev/pts"
    mount -t tmpfs tmpfs "$root/dev/shm"
    exec chroot --userspec="$user" "$root" "$@"
  ' sh "$roots/$1" "${user:-0:0}" "${offline:-}" \
    env -i -C "${folder:-/}" "${environment[@]}" "${@:2}" </dev/null
}
