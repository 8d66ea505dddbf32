# shellcheck shell=bash
# Completes commands, options and the keys of --set, all as the program itself lists them.
_ohmlens() {
  local program=$1 word=$2 previous=$3 choices
  if [[ $previous == --set ]]; then
    choices=$("$program" parameters | sed -nE \
      '/^subsection /{s/^subsection (.*)/\1\//;h}; /^ *set /{s/^ *set ([^=]*[^ ]) *=.*/\1=/;G;s/(.*)\n(.*)/\2\1/p}')
    compopt -o nospace -o filenames 2>/dev/null
    word=${word//[\\\'\"]/}
  elif [[ $word == -* ]]; then
    choices=$("$program" "${COMP_WORDS[@]:1:COMP_CWORD>1}" --help 2>/dev/null | grep -oE -- '--[a-z0-9]+' | sort -u)
  elif ((COMP_CWORD == 1)); then
    choices=$("$program" --help | sed -nE '/^Subcommands:/,$s/^  ([a-z]+) .*/\1/p')
  fi
  mapfile -t COMPREPLY < <(awk -v start="$word" 'NF && substr($0, 1, length(start)) == start' <<<"$choices")
}
complete -o default -F _ohmlens ohmlens
