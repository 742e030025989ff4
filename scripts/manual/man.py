"""The man page, in the macros of man(7)."""

import re
from collections.abc import Iterator

from reading import NOTICE, Command, Option, Program

_ENVIRONMENT = {
    "CUDA_VISIBLE_DEVICES": "The cards that may be used, as for any CUDA program.",
    "TMPDIR": "Where temporary files go.",
    "WARPMATCH_ISA": "Forces an instruction set on the CPU: portable, avx2, avx512 or neon.",
}

# roff would print the last four as typographer's characters, which a shell does not take.
_ESCAPES = str.maketrans({"\\": r"\e", "-": r"\-", "'": r"\(aq", "~": r"\(ti", "^": r"\(ha"})


def _text(text: str) -> str:
    return re.sub(r"^\.", r"\\&.", text.translate(_ESCAPES))


def _paragraphs(paragraphs: list[str]) -> Iterator[str]:
    for paragraph in paragraphs:
        yield from (".PP", _text(paragraph))


def _option(option: Option) -> Iterator[str]:
    flags = ", ".join(rf"\fB{_text(flag)}\fR" for flag in option.flags)
    value = re.sub(r"[A-Z]+", r"\\fI\g<0>\\fR", _text(option.value))
    yield from (".TP", f"{flags} {value}".strip(), _text(option.text))


def _command(command: Command, earlier: list[Command]) -> Iterator[str]:
    yield f'.SH "WARPMATCH {command.name.upper()}"'
    yield from (".nf", *(rf"\fB{_text(usage)}\fR" for usage in command.usages), ".fi")
    yield from _paragraphs(command.paragraphs)
    for group in command.groups:
        yield f".SS {_text(group.title)}"
        if first := next((other for other in earlier if group in other.groups), None):
            yield f"As for {first.name}: {_text(', '.join(option.name for option in group.options))}."
        else:
            for option in group.options:
                yield from _option(option)
    yield from (".SS Examples", ".EX", *map(_text, command.examples), ".EE")


def page(program: Program) -> Iterator[str]:
    yield from (rf".\" {NOTICE}", ".nr HY 0", '.TH WARPMATCH 1 "" warpmatch "User Commands"', ".ad l")
    yield from (
        ".SH NAME",
        r"warpmatch \- align sequences, warp series, join shapes and sort, on GPUs and CPUs",
    )
    yield from (".SH SYNOPSIS", ".B warpmatch", ".I COMMAND", ".RI [ ARGUMENTS ]")
    yield from (".SH DESCRIPTION", _text(program.paragraphs[0]), *_paragraphs(program.paragraphs[1:]))
    yield ".SH COMMANDS"
    for command in program.commands:
        yield from (".TP 10", f".B {command.name}", _text(command.summary))
    for i, command in enumerate(program.commands):
        yield from _command(command, program.commands[:i])
    yield ".SH ENVIRONMENT"
    for name, text in _ENVIRONMENT.items():
        yield from (".TP", f".B {name}", _text(text))
