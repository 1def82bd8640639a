# zsh reads this because ZDOTDIR points here. Once that is put back, it finds the person's other files by itself.

typeset -g __termward_nonce=$TERMWARD_NONCE __termward_startup=$TERMWARD_STARTUP
unset TERMWARD_NONCE TERMWARD_STARTUP
source "$ZDOTDIR/integration.zsh"

if (( ${+TERMWARD_SAVED_ZDOTDIR} )); then ZDOTDIR=$TERMWARD_SAVED_ZDOTDIR; else unset ZDOTDIR; fi
unset TERMWARD_SAVED_ZDOTDIR

if [[ $__termward_startup == none ]]; then
  unsetopt rcs
elif [[ -r ${ZDOTDIR-$HOME}/.zshenv ]]; then
  source "${ZDOTDIR-$HOME}/.zshenv"
fi
