"""Every example of the README, the manual, the help and examples/ runs, on the inputs of docs_inputs.py."""

import os
import pkgutil
import re
import runpy
import shlex
import signal
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest

import warpmatch as wm
from warpmatch import nanopore

from . import docs_inputs, pores
from .docs_blocks import BLOCKS, ROOT, blocks_in, needs_cluster, replay

# Commands that build, install or test the project, or time it.
LEFT_OUT = re.compile(
    r"(\w+=\S+ )*(make|cmake|ctest|compute-sanitizer|pip|sudo|apt-get|"
    r"(\S+ -m |\S+/)pytest|python3 bench/|build/)"
)
# tests/install/check.sh builds with an installed library, and tests/cli/test_shards.py stands in for Slurm.
RUN_ELSEWHERE = re.compile(r"pkg-config|sbatch", re.IGNORECASE)

SCRIPTS = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["scripts"]


@pytest.fixture(autouse=True)
def _in_empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def pages_with(language):
    return sorted({block.page for block in blocks_in(language)})


def test_every_name_is_described():
    page = (ROOT / "docs/python.md").read_text()
    assert [name for name in [*wm.__all__, *nanopore.__all__] if not re.search(rf"\b{name}\b", page)] == []


def test_no_example_escapes():
    """A block without a language is output, a formula or a synopsis. check.sh builds the one in CMake."""
    assert {block.language for block in BLOCKS} == {"", "c", "cmake", "pycon", "python", "sh"}
    assert len(blocks_in("cmake")) == 1


# ---- Python ----


def need_imports(source):
    for module in re.findall(r"^(?:>>> )?import (\w+)", source, re.MULTILINE):
        pytest.importorskip(module)


@pytest.mark.parametrize("block", [b for b in blocks_in("pycon") if not needs_cluster(b)], ids=str)
def test_session(block, request):
    need_imports(block.text)
    if "cuda" in block.text:
        request.getfixturevalue("card")
    replay(block)


@pytest.mark.parametrize("page", pages_with("python"), ids=os.path.basename)
def test_python(page):
    """A block may use what earlier ones of its page made."""
    names = {"np": np, "wm": wm} | docs_inputs.variables()
    for block in blocks_in("python"):
        if block.page == page:
            docs_inputs.provide(block.text)
            exec(compile("\n" * block.line + block.text, page, "exec"), names)


@pytest.mark.parametrize("output", sorted(ROOT.glob("examples/*.out")), ids=os.path.basename)
def test_whole_program(output, monkeypatch, capsys):
    monkeypatch.chdir(output.parent)
    program = output.with_suffix(".py")
    need_imports(program.read_text())
    runpy.run_path(str(program))
    assert capsys.readouterr().out == output.read_text()


# ---- The shell ----


def commands_of(block):
    lines = (re.sub(r"(^| +)#.*", "", line) for line in block.text.replace("\\\n", " ").splitlines())
    return [line for line in lines if line and not LEFT_OUT.match(line)]


def in_bash(line, **options):
    subprocess.run(["bash", "-e", "-o", "pipefail", "-c", line], check=True, timeout=300, **options)


def call(entry_point, arguments, monkeypatch):
    """Runs one of the Python commands in this process, since its imports take longer than its work."""
    monkeypatch.setattr(sys, "argv", ["warpmatch", *shlex.split(arguments)])
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGPIPE)}
    try:
        pkgutil.resolve_name(entry_point)()
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def run(line, monkeypatch):
    simple = re.fullmatch(r"(?:(.*) (?:\||&&) )?warpmatch (join|map|plot) ([^|&;<>$*]*)(> \S+)?", line)
    if not simple:
        return in_bash(line, stdin=subprocess.DEVNULL)
    before, name, arguments, _ = simple.groups()
    pytest.importorskip({"join": "pyogrio", "map": "pyslow5", "plot": "matplotlib"}[name])
    with open("piped", "w+") as piped:
        in_bash(before or "", stdout=piped)
        piped.seek(0)
        monkeypatch.setattr(sys, "stdin", piped)
        return call(SCRIPTS[f"warpmatch-{name}"], arguments, monkeypatch)


@pytest.mark.parametrize(
    "block", [b for b in blocks_in("sh") if commands_of(b) and not RUN_ELSEWHERE.search(b.text)], ids=str
)
@pytest.mark.usefixtures("command")
def test_commands(block, executable, monkeypatch):
    """Each must succeed. The CPU stands in for the cards that they name."""
    monkeypatch.setenv("PATH", os.path.dirname(executable), prepend=os.pathsep)
    for line in commands_of(block):
        docs_inputs.provide(line)
        run(re.sub(r"--device \S+", "--device cpu", line).replace("READ_ID", pores.id_of(0)), monkeypatch)


# ---- C ----


def nested(blocks):
    """Each block sees the names of those before it, and may declare them anew. A card becomes the CPU."""
    opened = (f'{{\n#line {block.line + 1} "{block.page}"\n{block.text}CHECK(status);' for block in blocks)
    return "".join(opened).replace("WM_CUDA", "WM_CPU") + "}" * len(blocks)


@pytest.mark.parametrize("page", pages_with("c"), ids=os.path.basename)
def test_c(page):
    blocks = [block for block in blocks_in("c") if block.page == page]
    Path("blocks.inc").write_text(nested(blocks))
    scene = Path(__file__).with_name("docs_scene.c.in")
    docs_inputs.provide(scene.read_text() + "".join(block.text for block in blocks))
    library = re.search(r"/.*/libwarpmatch\.so.*", Path("/proc/self/maps").read_text())[0]
    options = ["-std=c11", "-Wall", "-Wextra", "-Wno-unused", "-Werror", f"-I{ROOT}/include", "-I."]
    linked = [library, f"-Wl,-rpath,{os.path.dirname(library)}"]
    subprocess.run(["cc", *options, "-xc", scene, "-xnone", *linked], check=True)
    subprocess.run(["./a.out"], check=True, timeout=300)
