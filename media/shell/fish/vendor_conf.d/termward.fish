# Termward's marks for fish: see docs/shell-integration.md.
# This runs before config.fish, and __termward_install after it.

status is-interactive; and set -q TERMWARD_NONCE; or exit

set -gu __termward_nonce $TERMWARD_NONCE
set -l data_dirs (string split : -- "$XDG_DATA_DIRS" | string match -rv -- '^'(string escape --style=regex -- $TERMWARD_SCRIPTS)'$')
if set -q TERMWARD_SAVED_XDG_DATA_DIRS; or test "$data_dirs" != '/usr/local/share /usr/share'
    set -gx XDG_DATA_DIRS (string join : -- $data_dirs)
else
    set -eg XDG_DATA_DIRS
end
set -eg TERMWARD_NONCE
set -eg TERMWARD_SCRIPTS
set -eg TERMWARD_SAVED_XDG_DATA_DIRS

function __termward_mark
    printf '\e]7770;%s;%s\a' $__termward_nonce $argv[1]
end

# Escapes for OSC 633. Other control characters are dropped: the text is only shown.
function __termward_escape
    string replace -a \\ \\x5c -- $argv[1] | string replace -a \; \\x3b | string replace -a \t \\x09 |
        string replace -ra '[\x00-\x1f\x7f-\x9f]' '' | string join \\x0a
end

function __termward_end
    set -q __termward_open; or return 0
    set -eg __termward_open
    __termward_mark "end$argv"
    printf '\e]633;D%s\a' "$argv"
end

function __termward_open_prompt
    set -g __termward_open
    printf '\e]633;P;Cwd=%s\a' (__termward_escape $PWD)
    __termward_mark "cwd;"(string escape --style=url -- $PWD)
end

# Defined now, so that it runs before the handlers in config.fish.
function __termward_on_postexec --on-event fish_postexec
    set -l code $status
    # `set` and a background job leave $status as the command before them did.
    test "$status_generation" = "$__termward_generation"; and set -q status_generation; and set code 0
    __termward_end ";$code"
end

# Commands see the person's own fish_prompt: a virtualenv copies it and calls the copy, which would loop through ours.
function __termward_unwrap_prompt
    functions -q __termward_their_prompt; or return 0
    if functions fish_prompt | string match -q '*__termward_their_prompt*'
        functions -e fish_prompt
        functions -c __termward_their_prompt fish_prompt
    end
    functions -e __termward_their_prompt
end

function __termward_wrap_prompt
    __termward_unwrap_prompt
    functions -q fish_prompt; or return 0
    functions -c fish_prompt __termward_their_prompt
    function fish_prompt
        set -l lines (__termward_their_prompt $argv)
        printf '\e]633;A\a%s' $lines[1]
        set -q lines[2]; and printf '\n%s' $lines[2..-1]
        printf '\e]633;B\a'
        __termward_mark ready
    end
end

function __termward_install
    if test -n "$TERMWARD_BIN"; and test "$PATH[1]" != "$TERMWARD_BIN"
        set -gx PATH $TERMWARD_BIN $PATH
    end

    function __termward_on_preexec --on-event fish_preexec
        set -g __termward_generation $status_generation
        __termward_unwrap_prompt
        printf '\e]633;E;%s;%s\a\e]633;C\a' (__termward_escape $argv[1]) $__termward_nonce
        __termward_mark start
    end

    function __termward_on_prompt --on-event fish_prompt
        __termward_end
        __termward_wrap_prompt
        __termward_open_prompt
    end

    # After these two fish draws the prompt again without its event.
    function __termward_on_cancel --on-event fish_cancel
        __termward_end
        __termward_open_prompt
        # The same Ctrl-C may have cut fish_prompt short.
        __termward_mark ready
    end

    function __termward_on_syntax_error --on-event fish_posterror
        __termward_end ';127'
        __termward_open_prompt
    end

    # A line that does not parse stays in the editor, and a Ctrl-C sent just then can be lost. This key clears it.
    set -l key ctrl-alt-shift-f12
    string match -q '3.*' $version; and set key \e'[24;8~'
    for mode in default insert
        bind -M $mode $key 'commandline -r ""'
    end
end
