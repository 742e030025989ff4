"""The man page and the shell completions in share/."""

import contextlib
import os
import pty
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SHARE = ROOT / "share"

# What is typed before the tab key, and what that adds. The directory holds queries.fa.
COMPLETIONS = [
    ("se", "arch"),
    ("--vers", "ion"),
    ("help ma", "p"),
    ("search qu", "eries.fa"),
    ("search --header qu", "eries.fa"),
    ("search a b --gap-o", "pen"),
    ("search --mode gl", "obal"),
    ("search --mode=gl", "obal"),
    ("search --top a", "ll"),
    ("search --threads qu", ""),
    ("search --matrix PAM2", "50"),
    ("search --matrix qu", "eries.fa"),
    ("search --descen", ""),
    ("sort --descen", "ding"),
    ("sort -o qu", "eries.fa"),
    ("dtw --b-lay", "out"),
    ("scan --signal-layout ch", "annels"),
    ("map --model qu", "eries.fa"),
    ("map --device cp", "u"),
    ("join --metr", "es"),
    ("join --predicate nea", "rest"),
    ("plot --format sv", "g"),
    ("plot --queries-layout ch", "annels"),
    ("plot --outline-en", "coding"),
]


def need(program):
    return shutil.which(program) or pytest.skip(f"needs {program}")


def files_in(directory):
    return {path.relative_to(directory): path.read_text() for path in directory.rglob("*") if path.is_file()}


def test_they_follow_the_help(executable, tmp_path):
    subprocess.run([sys.executable, ROOT / "scripts/manual", executable, tmp_path], check=True)
    is_current = files_in(tmp_path) == files_in(SHARE)
    assert is_current, "the help has changed; run `make manual`"


def test_the_man_page_is_sound():
    line = [need("groff"), "-man", "-ww", "-Tutf8", "-P-cbou", SHARE / "man/man1/warpmatch.1"]
    shown = subprocess.run(line, capture_output=True, text=True, check=True)
    assert shown.stderr == ""
    assert re.search(r"--gap-open N\s+The cost of a gap's first letter", shown.stdout)
    assert "warpmatch join shops.csv stops.csv --distance 500m --how anti\n" in shown.stdout


@pytest.fixture
def home(tmp_path, monkeypatch):
    (tmp_path / "queries.fa").touch()
    monkeypatch.chdir(tmp_path)
    return {"HOME": str(tmp_path), "PATH": os.environ["PATH"], "TERM": "vt100"}


def read_to_end(terminal):
    shown = b""
    with contextlib.suppress(OSError):  # which is how it ends
        while more := os.read(terminal, 4096):
            shown += more
    os.close(terminal)
    return shown.decode()


SETUP = {
    "bash": f"source '{SHARE}/bash-completion/completions/warpmatch'",
    "zsh": f"fpath=('{SHARE}/zsh/site-functions' $fpath); autoload compinit; compinit -u -D",
}


@pytest.mark.parametrize(("shell", "bare"), [("bash", "--norc"), ("zsh", "--no-rcs")])
def test_the_tab_key(shell, bare, home):
    lines = [SETUP[shell], 'warpmatch() { echo "$*" >>ran; }', *(f"warpmatch {t}\t" for t, _ in COMPLETIONS)]
    keyboard, terminal = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    line = ["timeout", "--signal=KILL", "120", need(shell), bare, "-i"]
    with subprocess.Popen(line, env=home, start_new_session=True, **streams):
        os.close(terminal)
        os.write(keyboard, "\n".join([*lines, "exit\n"]).encode())
        shown = read_to_end(keyboard)
    assert re.findall(r"\b_\w+:.*", shown) == []  # zsh starts an error with the name of its function
    assert Path("ran").read_text().splitlines() == [typed + added for typed, added in COMPLETIONS]


def test_fish(home):
    asks = (f"echo (complete -C 'warpmatch {typed}')[1]" for typed, _ in COMPLETIONS)
    script = ";".join([f"source '{SHARE}/fish/vendor_completions.d/warpmatch.fish'", *asks])
    offered = subprocess.check_output([need("fish"), "--no-config", "-c", script], env=home, text=True)
    expected = [(typed + added).split()[-1] if added else "" for typed, added in COMPLETIONS]
    assert [line.partition("\t")[0] for line in offered.splitlines()] == expected
