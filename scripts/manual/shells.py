"""Completion for bash, zsh and fish: commands, options, the values that the help names, and paths."""

import re
from collections.abc import Iterator
from shlex import quote

from reading import NOTICE, Option, Program

_HELP = "Print a command's options"


def _names(program: Program) -> str:
    return " ".join(command.name for command in program.commands)


def _gist(option: Option) -> str:
    """The first sentence."""
    return re.split(r"\.(?: |$)", option.text)[0]


def _bash_offer(words: list[str], takes_path: bool) -> str:
    return f"words={quote(' '.join(words))}" + "; compopt -o default" * takes_path


def bash(program: Program) -> Iterator[str]:
    yield f"""\
# {NOTICE}

_warpmatch() {{
    local typed=$2 previous=$3 words=
    [[ $previous != = ]] || previous=${{COMP_WORDS[COMP_CWORD - 2]}} # bash splits --mode=fit in three
    ((COMP_CWORD > 1)) || previous=
    case "${{previous:+${{COMP_WORDS[1]}}}} $previous $typed" in
    '  '*) words='{_names(program)} help --help --version' ;;
    'help help '*) words='{_names(program)}' ;;"""
    for command in program.commands:
        patterns: dict[str, list[str]] = {}
        for option in command.options():
            if option.value:
                offer = _bash_offer(option.words, option.takes_path)
                patterns.setdefault(offer, []).extend(f"'{command.name} {flag} '*" for flag in option.flags)
        yield from (f"    {' | '.join(alike)}) {offer} ;;" for offer, alike in patterns.items())
        flags = [option.name for option in command.options()]
        yield f"    '{command.name} '*' -'*) {_bash_offer(flags, False)} ;;"
    yield """\
    *) compopt -o default ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$typed")
}

complete -F _warpmatch warpmatch"""


def _zsh_specifications(option: Option) -> Iterator[str]:
    gist = re.sub(r"[][\\]", r"\\\g<0>", _gist(option))
    action = f"({' '.join(option.words)})" if option.words else " "
    if option.takes_path:  # the space keeps _arguments from passing its own options on
        either = rf' _alternative "names\:name\:{action}" "files\:file\:_files"'
        action = either if option.words else "_files"
    for flag in option.flags:
        if option.value:
            yield quote(f"*{flag}{'=' * flag.startswith('--')}[{gist}]:{option.value}:{action}")
        else:
            yield quote(f"{flag}[{gist}]")


def zsh(program: Program) -> Iterator[str]:
    yield from ("#compdef warpmatch", f"# {NOTICE}", "", "local -a commands=(")
    yield from (f"    {quote(f'{command.name}:{command.summary}')}" for command in program.commands)
    yield f"""\
    {quote(f"help:{_HELP}")}
) specifications

if ((CURRENT == 2)); then
    _arguments '--help[List the commands]' '--version[Print the version]' \\
        '1:command:{{_describe command commands}}'
    return
fi

case $words[2] in
help) _describe command commands; return ;;"""
    for command in program.commands:
        yield f"{command.name}) specifications=("
        yield from (f"    {line}" for option in command.options() for line in _zsh_specifications(option))
        yield "    ) ;;"
    yield """\
esac

shift words
((CURRENT--))
_arguments -S : $specifications '*:file:_files'"""


def _fish_option(option: Option) -> Iterator[str]:
    yield from (f"-l {flag[2:]}" if flag.startswith("--") else f"-s {flag[1]}" for flag in option.flags)
    if option.value:
        yield "-r" if option.takes_path else "-x"
    if option.words:
        yield f"-a {quote(' '.join(option.words))}"
    yield f"-d {quote(_gist(option))}"


def fish(program: Program) -> Iterator[str]:
    yield f"""\
# {NOTICE}

function __warpmatch_runs --argument-names name
    set -l words (commandline -opc)
    test "$words[2]" = "$name"
end

complete -c warpmatch -n __warpmatch_runs -l help -d 'List the commands'
complete -c warpmatch -n __warpmatch_runs -l version -d 'Print the version'
complete -c warpmatch -n __warpmatch_runs -f -a help -d {quote(_HELP)}"""
    when = "complete -c warpmatch -n '__warpmatch_runs"
    for command in program.commands:
        yield ""
        yield f"{when}; or __warpmatch_runs help' -f -a {command.name} -d {quote(command.summary)}"
        yield from (f"{when} {command.name}' {' '.join(_fish_option(o))}" for o in command.options())
