# shellcheck shell=bash
# Completion for espalier. Whatever is not an option or a device is a file.

_espalier() {
  local choices=
  if [[ $3 == --device || ($3 == = && ${COMP_WORDS[COMP_CWORD - 2]} == --device) ]]; then
    choices='gpu cpu'
  elif [[ $2 == -* ]]; then
    choices='--device --help --version'
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$2")
}

complete -o bashdefault -o default -F _espalier espalier
