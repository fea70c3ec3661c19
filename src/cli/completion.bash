# shellcheck shell=bash
# Completion for espalier-cli. The program is asked, so that this file lists no command or option.

_espalier_cli() {
  local word words=() program=${1/#\~\//$HOME/}
  # Bash parts --option=value into three words.
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    [[ $word == = ]] || words+=("$word")
  done
  mapfile -t COMPREPLY < <("$program" --complete "${words[@]}" "$2" 2>/dev/null)
}

complete -o bashdefault -o default -F _espalier_cli espalier-cli
