# Termward's marks for bash 3.2 and later: see docs/shell-integration.md.
# Everything is defined before the person's files run, so that their aliases and `set -a` do not reach it.

__termward_nonce=$TERMWARD_NONCE
__termward_startup=$TERMWARD_STARTUP
unset TERMWARD_NONCE TERMWARD_STARTUP

# Started with --posix only so that bash would read this file as ENV: undo all that follows from it.
if [[ ${ENV-} == */integration.bash ]]; then
  set +o posix
  shopt -u inherit_errexit 2>/dev/null
  if [[ ${TERMWARD_SAVED_ENV+set} ]]; then ENV=$TERMWARD_SAVED_ENV; else unset ENV; fi
  [[ ${TERMWARD_SAVED_HISTFILE+set} ]] || HISTFILE=~/.bash_history
  unset TERMWARD_SAVED_ENV TERMWARD_SAVED_HISTFILE
fi

__termward_version=$((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1]))
__termward_open=     # a prompt was shown, and its `end` is still owed
__termward_started=0 # commands begun since that prompt
__termward_shown=0   # times that PS1 was expanded for that prompt
__termward_status=0  # $? at that prompt
__termward_entry=    # the newest history entry at that prompt
__termward_by_trap=  # there is no usable PS0, so the DEBUG trap marks the start
__termward_ps0= __termward_ps1_head= __termward_ps1_tail= __termward_ps2_tail=

# The braces hide the hooks from `set -x`. The && hands on $? and $_ without tripping `set -e` or an ERR trap.
# One command a line, which is how bash-preexec recognises a prompt's own commands.
__termward_first=$'{\n__termward_before "$_" && __termward_keep "$_"\n} 2>/dev/null'
__termward_last=$'{\n__termward_after\n} 2>/dev/null'

__termward_keep() { return 0; }

# Sets __termward_text to $1 as OSC 633 wants it.
__termward_escape() {
  local char code
  __termward_text=${1//\\/\\x5c}
  __termward_text=${__termward_text//;/\\x3b}
  while [[ $__termward_text == *[[:cntrl:]]* ]]; do
    char=${__termward_text%%[[:cntrl:]]*}
    char=${__termward_text:${#char}:1}
    builtin printf -v code '\\x%02x' "'$char"
    __termward_text=${__termward_text//"$char"/$code}
  done
}

__termward_report_cwd() {
  local __termward_text
  __termward_escape "$PWD"
  local LC_ALL=C encoded= char i
  for ((i = 0; i < ${#PWD}; i++)); do
    char=${PWD:i:1}
    if [[ $char != [A-Za-z0-9/._~-] ]]; then
      builtin printf -v char %d "'$char"
      builtin printf -v char %%%02X $((char & 255))
    fi
    encoded+=$char
  done
  builtin printf '\e]633;P;Cwd=%s\a\e]7770;%s;cwd;%s\a' "$__termward_text" "$__termward_nonce" "$encoded"
}

# Sets __termward_line to the accepted line, or to nothing if history did not take it.
__termward_read_line() {
  __termward_line=$(HISTTIMEFORMAT= builtin history 1)
  if [[ $__termward_line == "$__termward_entry" ]]; then __termward_line=; fi
  __termward_line=${__termward_line#*[0-9][ *] }
}

# Without this VS Code reads the command off the screen, which also suits a line too long to escape quickly.
__termward_report_line() {
  local __termward_text
  if [[ $1 && ${#1} -le 4096 ]]; then
    __termward_escape "$1"
    builtin printf '\e]633;E;%s;%s\a' "$__termward_text" "$__termward_nonce"
  fi
}

__termward_start() {
  local __termward_line
  __termward_read_line
  __termward_report_line "$__termward_line"
  builtin printf '\e]633;C\a\e]7770;%s;start\a' "$__termward_nonce"
}

__termward_end() {
  local code=";$1" __termward_line
  [[ $__termward_open ]] || return 0
  if [[ $__termward_started == 0 ]]; then
    # An empty line or a comment leaves $? as it was, and Ctrl-C makes it 130. Anything else is a syntax error.
    __termward_read_line
    case ${__termward_line#"${__termward_line%%[![:space:]]*}"} in
      '' | '#'*) if [[ $1 == "$__termward_status" || $1 == 130 ]]; then code=; fi ;;
      *) if [[ $1 == 130 ]]; then code=; else __termward_report_line "$__termward_line"; fi ;;
    esac
  fi
  builtin printf '\e]7770;%s;end%s\a\e]633;D%s\a' "$__termward_nonce" "$code" "$code"
  __termward_open=
  __termward_status=$1
}

__termward_before() {
  local status=$?
  # If the last command put a hook ahead of this one, $? is that hook's. From 5.1 __termward_after gets the true one.
  if [[ $__termward_version -lt 501 || ${PROMPT_COMMAND-} == "$__termward_first"* ]]; then
    __termward_end "$status" >/dev/tty
  fi
  return "$status"
}

__termward_after() {
  __termward_end "$?" >/dev/tty
  __termward_place_hooks
  __termward_mark_prompts
  __termward_wrap_trap
  __termward_report_cwd >/dev/tty
  __termward_entry=$(HISTTIMEFORMAT= builtin history 1)
  # bash-preexec expects to be last, and disarms itself if it sees another hook run.
  if builtin declare -F __bp_interactive_mode >/dev/null; then __bp_interactive_mode; fi
  __termward_started=0 __termward_shown=0 __termward_open=1
}

# Puts our hooks first and last, again after every command, since any may have changed PROMPT_COMMAND.
__termward_place_hooks() {
  local hook hooks=()
  for hook in ${PROMPT_COMMAND[@]+"${PROMPT_COMMAND[@]}"}; do
    [[ $hook == "$__termward_last" ]] && continue
    hook=${hook//$'\n'"$__termward_last"/}
    hook=${hook//"$__termward_first"$'\n'/}
    if [[ $hook == "$__termward_first" ]]; then hook=; fi
    # What is left of ours is joined to other text, perhaps by a `;` that needs a command beside it.
    hook=${hook//"$__termward_first"/:}
    hooks+=("${hook//"$__termward_last"/:}")
  done
  # The person's first hook stays in element 0, where tools that treat the variable as a string look for it.
  hooks[0]=$__termward_first${hooks[0]:+$'\n'}${hooks[0]-}
  if [[ $__termward_version -ge 501 ]]; then
    PROMPT_COMMAND=("${hooks[@]}" "$__termward_last")
  else
    PROMPT_COMMAND=${hooks[0]}$'\n'$__termward_last
  fi
  builtin export -n PROMPT_COMMAND
}

# Takes our marks out wherever they now are (a virtualenv prepends to PS1), and puts them back at the edges.
__termward_mark_prompts() {
  local ps0=${PS0-} ps1=${PS1-} ps2=${PS2-}
  ps0=${ps0//"$__termward_ps0"/}
  ps1=${ps1//"$__termward_ps1_head"/}
  ps1=${ps1//"$__termward_ps1_tail"/}
  ps2=${ps2//"$__termward_ps2_tail"/}

  # The prompts name the nonce's variable, so a child that inherits them learns nothing and prints no mark.
  local open='\[${__termward_nonce+' nonce='$__termward_nonce' close='}\]'
  # The subscript counts commands, and only the first finds an element: one `start` for a pasted script.
  __termward_ps0='${__termward_nonce[__termward_started++]+$({ __termward_start; } 2>/dev/null)}'
  # After a failed history expansion (`echo "a!b"`) bash drops the line and expands PS1 again with no hook, so the
  # second expansion carries the `end`. On a line of its own (up, then down), which readline does not redraw.
  local again='${__termward_nonce+${__termward_nonce[__termward_shown++ == 0 || __termward_open == 0]+'
  again+='\[\e]7770;$__termward_nonce;end;1\a\e]633;D;1\a\e[A\]\n}}'
  __termward_by_trap=
  if ! builtin shopt -q promptvars; then
    open='\[' nonce=$__termward_nonce close='\]' again= __termward_by_trap=1
    builtin export -n PS1 PS2
  fi
  if [[ $__termward_version -lt 404 || $__termward_by_trap ]]; then __termward_ps0= __termward_by_trap=1; fi
  __termward_ps1_head=$again$open'\e]633;A\a'$close
  __termward_ps1_tail=$open'\e]633;B\a\e]7770;'$nonce';ready\a'$close
  __termward_ps2_tail=$open'\e]7770;'$nonce';incomplete\a'$close

  PS0=$ps0$__termward_ps0
  PS1=$__termward_ps1_head$ps1$__termward_ps1_tail
  PS2=$ps2$__termward_ps2_tail
  builtin export -n PS0
}

__termward_on_debug() {
  local status=$?
  # Completion and key bindings run commands while the line is still being edited.
  local editing=${COMP_LINE+yes}${READLINE_LINE+yes}
  if [[ $__termward_by_trap && $__termward_open && $__termward_started == 0 && ! $editing ]]; then
    __termward_started=1
    __termward_start >/dev/tty
  fi
  return "$status"
}

# Keeps the person's DEBUG trap from seeing our hooks: a timer would start at ours, and count the time spent typing.
__termward_wrap_trap() {
  local theirs head='case "$BASH_COMMAND ${FUNCNAME-}" in *__termward_*) ;; *)'
  theirs=$(builtin trap -p DEBUG)
  [[ $theirs || $__termward_by_trap ]] || return 0
  builtin eval "set -- $theirs"
  theirs=${3-}
  [[ $theirs == "$head"* ]] && return 0
  if [[ $__termward_by_trap ]]; then
    head+=' { __termward_on_debug "$_" && __termward_keep "$_"; } 2>/dev/null'
    # With extdebug, a trap that fails skips the command.
    theirs=${theirs:-'__termward_keep "$_"'}
  fi
  builtin trap -- "$head"$'\n'"$theirs"$'\n;; esac' DEBUG
}
# Only a traced function sees and sets the top level's DEBUG trap.
declare -ft __termward_after __termward_wrap_trap

__termward_install() {
  local bin=${TERMWARD_BIN-}
  case $OSTYPE in msys* | cygwin*) bin=${bin:+$(cygpath -u "$bin")} ;; esac
  if [[ $bin && $PATH != "$bin":* ]]; then PATH=$bin:$PATH; fi
  __termward_place_hooks
}

# Not in a function, where the files' `declare` would make locals.
case $__termward_startup in
  rc)
    if [[ -e ~/.bashrc ]]; then . ~/.bashrc; fi
    ;;
  profile)
    if [[ -e /etc/profile ]]; then . /etc/profile; fi
    if [[ -e ~/.bash_profile ]]; then
      . ~/.bash_profile
    elif [[ -e ~/.bash_login ]]; then
      . ~/.bash_login
    elif [[ -e ~/.profile ]]; then
      . ~/.profile
    fi
    ;;
esac
__termward_install
