# Completion for bash. It reads the program's --help each time, so it lists no command or flag itself.
# shellcheck shell=bash

_pagewarden_commands() { sed -n '/^Subcommands:/,/^$/s/^  \([a-z][a-z-]*\).*/\1/p' <<<"$1"; }

_pagewarden() {
  local command=("${1/#\~/$HOME}") current=$2 previous=$3 help word
  help=$("${command[@]}" --help 2>/dev/null) || return
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    _pagewarden_commands "$help" | grep -qxF -- "$word" || break
    command+=("$word")
    help=$("${command[@]}" --help 2>/dev/null)
  done

  # Bash splits --flag=value into three words.
  if [ "${COMP_WORDS[COMP_CWORD]}" = = ]; then current=; fi
  if [ "$previous" = = ]; then previous=${COMP_WORDS[COMP_CWORD - 2]}; fi

  # A flag's line is like "  -c,--config FILE REQUIRED   The configuration".
  local names value flags='' wanted=''
  while read -r names value; do
    flags+=" ${names//,/ }"
    if [[ ,$names, == *,"$previous",* ]]; then wanted=$value; fi
  done < <(sed -nE "s/^  (-[^ ]+)( '?[A-Z]+\b)?.*/\1\2/p" <<<"$help")
  if [[ -z $wanted && $current != -* && $help == *Usage:*_FILE* ]]; then wanted=FILE; fi

  COMPREPLY=()
  case $wanted in
    FILE) compopt -o default ;;
    FOLDER) compopt -o dirnames ;;
    '')
      [[ $current == -* ]] || flags=$(_pagewarden_commands "$help")
      mapfile -t COMPREPLY < <(compgen -W "$flags" -- "$current")
      ;;
  esac
}

complete -F _pagewarden pagewarden
