# Termward's marks for zsh: see docs/shell-integration.md.
# Read before the person's files, so that their aliases do not reach it.

typeset -g __termward_line=     # a line was accepted, and is neither empty nor a comment
typeset -g __termward_started=  # that line parsed, and began to run
typeset -g __termward_eol=      # what we put in front of PROMPT_EOL_MARK
typeset -g __termward_fd=       # watched by the line editor until it is ready
typeset -g __termward_ps1_head=$'%{\e]633;A\a%}' __termward_ps1_tail=$'%{\e]633;B\a%}'
typeset -g __termward_ps2_tail=$'%{\e]7770;%}%{'$__termward_nonce$';incomplete\a%}'

# Prints OSC 633 with $2 escaped, between $1 and $3.
__termward_tell_viewer() {
  emulate -L zsh -o extended_glob
  local MATCH MBEGIN MEND
  print -rn -- $'\e]633;'"$1${2//(#m)[\\;[:cntrl:]]/\\x${(l:2::0:)$(([##16]#MATCH))}}$3"$'\a' >/dev/tty
}

__termward_mark() {
  print -rn -- $'\e]7770;'"$__termward_nonce;$1"$'\a' >/dev/tty
}

__termward_report_cwd() {
  emulate -L zsh -o extended_glob
  __termward_tell_viewer 'P;Cwd=' $PWD
  setopt no_multibyte
  local MATCH MBEGIN MEND
  __termward_mark "cwd;${PWD//(#m)[^A-Za-z0-9\/._-]/%${(l:2::0:)$(([##16]#MATCH))}}"
}

# zsh prints its partial-line marker before any hook runs, so `end` has to travel inside that marker.
# The %}%{ keeps the variable's own text, if printed, from being a mark.
__termward_prepare_end() {
  emulate -L zsh
  local theirs=${PROMPT_EOL_MARK-%B%S%#%s%b}
  theirs=${theirs//$__termward_eol}
  __termward_eol=$'%{\e]7770;%}%{'"$__termward_nonce;end$1"$'\a\e]633;%}%{D'$1$'\a%}'
  typeset -g +x PROMPT_EOL_MARK=$__termward_eol$theirs
}

# Unlike preexec, this hook also sees a line that does not parse.
__termward_on_line() {
  emulate -L zsh -o extended_glob
  if [[ $1 != [[:space:]]#(\#[^$'\n']#|)[[:space:]]# ]]; then
    __termward_line=1
    # If it never starts it has failed, though a failed history expansion leaves the status as it was.
    __termward_prepare_end ';%(?.1.%?)'
  fi
  return 0
}

__termward_start() {
  emulate -L zsh
  __termward_unwatch
  __termward_unmark_prompts
  __termward_started=1
  __termward_prepare_end ';%?'
  [[ -z $1 ]] || __termward_tell_viewer 'E;' $1 ";$__termward_nonce"
  __termward_tell_viewer C
  __termward_mark start
}

__termward_end() {
  local code=$?
  emulate -L zsh
  if [[ ! -o prompt_sp || ! -o prompt_cr || $PROMPT_EOL_MARK != *$__termward_eol* ]]; then
    if [[ -n $__termward_started ]]; then
      code=";$code"
    else
      code=${__termward_line:+;$(( code ? code : 1 ))}
    fi
    __termward_mark end$code
    __termward_tell_viewer D$code
  fi
  __termward_unmark_prompts
}

__termward_unmark_prompts() {
  emulate -L zsh
  PS1=${${PS1//$__termward_ps1_head}//$__termward_ps1_tail}
  PS2=${PS2//$__termward_ps2_tail}
}

__termward_unwatch() {
  [[ -n $__termward_fd ]] || return 0
  zle -F $__termward_fd
  exec {__termward_fd}<&-
  __termward_fd=
}

__termward_ready() {
  emulate -L zsh
  __termward_unwatch
  [[ $CONTEXT != start ]] || __termward_mark ready
}

__termward_prompt() {
  local percent=$options[prompt_percent]
  emulate -L zsh
  # Any command may have changed the hooks.
  precmd_functions=(__termward_end ${precmd_functions:#__termward_*} __termward_prompt)
  preexec_functions=(${preexec_functions:#__termward_*} __termward_start)
  zshaddhistory_functions=(__termward_on_line ${zshaddhistory_functions:#__termward_*})

  __termward_line= __termward_started=
  __termward_prepare_end
  __termward_report_cwd
  __termward_unmark_prompts
  if [[ $percent == on ]]; then
    PS1=$__termward_ps1_head$PS1$__termward_ps1_tail
    PS2+=$__termward_ps2_tail
  fi

  __termward_unwatch
  if [[ -o zle ]]; then
    # The prompt and zle-line-init both come before bracketed paste is on. The handler of a descriptor that is always
    # readable runs after that, when the editor first waits for a key.
    zle -N __termward_ready
    exec {__termward_fd}</dev/null
    zle -F -w $__termward_fd __termward_ready
  else
    __termward_mark ready
  fi
}

__termward_install() {
  [[ -z ${TERMWARD_BIN-} || $PATH == "$TERMWARD_BIN":* ]] || PATH=$TERMWARD_BIN:$PATH
  __termward_prompt
}

# Runs just before the first prompt, and unlike a precmd hook cannot be dropped by a file that assigns the list.
zmodload zsh/sched && sched +0 __termward_install
