"""What the Python commands share, so that they behave as the executable that starts them does."""

import argparse
import signal
import sys
import warnings
from collections.abc import Callable
from typing import NoReturn

FAILED, USAGE = 1, 2


def say(message: object) -> None:
    """Prints one line, whatever characters the message holds."""
    print("warpmatch:", "".join(c if c.isprintable() else " " for c in str(message)), file=sys.stderr)


def fail(code: int, message: object) -> NoReturn:
    say(f"error: {message}")
    sys.exit(code)


def _at_least(least: int, noun: str, text: str) -> int:
    if not (text.isascii() and text.isdigit() and least <= int(text) < 2**62):
        raise argparse.ArgumentTypeError(f"{text!r} is not a {noun} of {least} or more")
    return int(text)


def count(text: str) -> int:
    return _at_least(1, "count", text)


def number(text: str) -> int:
    return _at_least(0, "whole number", text)


class _Formatter(argparse.RawDescriptionHelpFormatter):
    def __init__(self, prog: str) -> None:
        super().__init__(prog, width=80)


class Parser(argparse.ArgumentParser):
    """It has the options of every command, but for --output."""

    def __init__(self, name: str, synopsis: str, description: str, examples: str) -> None:
        self._usage = f"Usage: warpmatch {name} {synopsis}"
        super().__init__(
            f"warpmatch {name}",
            argparse.SUPPRESS,
            f"{self._usage}\n\n{description}",
            f"Examples:\n{examples}",
            formatter_class=_Formatter,
            allow_abbrev=False,
        )
        common = self.add_argument_group("options of every command")
        common.add_argument("--device", metavar="LIST", help="The devices, if there is anything to compute.")
        common.add_argument("--threads", metavar="N", type=int, help="The CPU threads, likewise.")
        common.add_argument(
            "--memory", metavar="SIZE", help="The most for the library to allocate, likewise."
        )
        common.add_argument("-q", "--quiet", action="store_true", help="No warnings.")
        common.add_argument("-v", "--verbose", action="store_true", help="Report sizes on standard error.")

    def error(self, message: str) -> NoReturn:
        fail(USAGE, f"{message}; see '{self.prog} --help'")


def run(parser: Parser, work: Callable[[argparse.Namespace], None]) -> None:
    """Reads the arguments and does the work. A failure is one line, and Ctrl-C or a closed pipe none."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # or else the parent ignores it
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    options = parser.parse_intermixed_args()
    try:
        with warnings.catch_warnings(record=True) as caught:
            work(options)
    except OSError as error:
        fail(FAILED, f"cannot read {error.filename}: {error.strerror}" if error.filename else error)
    except (ValueError, ImportError) as error:
        fail(FAILED, error)
    except MemoryError:
        fail(FAILED, "out of memory")
    for message in dict.fromkeys(str(warning.message) for warning in caught if not options.quiet):
        say(f"warning: {message}")
