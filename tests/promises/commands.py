"""Facts about the commands, from their help as the manual's writer reads it."""

import runpy

from .facts import ROOT


def offered(executable):
    reading = runpy.run_path(str(ROOT / "scripts/manual/reading.py"))
    for command in reading["read_help"](executable).commands:
        for usage in command.usages:
            yield command.name, usage
        for option in command.options():
            subject = f"{command.name} {option.name}"
            yield subject, "with a value" if option.value else "a switch"
            yield from ((subject, f"also {flag}") for flag in option.flags if flag != option.name)
            yield from ((subject, f"takes {word}") for word in option.words)
