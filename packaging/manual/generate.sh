#!/usr/bin/env bash
# usage: generate.sh PROGRAM
# Prints the manual page, whose commands and flags come from the program's --help.
set -euo pipefail
shopt -s inherit_errexit
program=$1
here=$(dirname "${BASH_SOURCE[0]}")

# help_below [COMMAND...]: the help of each command that has no subcommands, under its name.
help_below() {
  local help names name
  help=$("$program" "$@" --help)
  names=$(sed -n '/^Subcommands:/,/^$/s/^  \([a-z][a-z-]*\).*/\1/p' <<<"$help")
  [ -n "$names" ] || printf 'Command: %s\n%s\n\n' "$*" "$help"
  for name in $names; do help_below "$@" "$name"; done
}

version=$("$program" --version)
help_below | awk -f "$here/help_to_roff.awk" |
  sed -e "s/@VERSION@/$version/" -e '/^@COMMANDS@$/{r /dev/stdin' -e 'd}' "$here/pagewarden.1.in"
