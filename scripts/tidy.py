"""Runs clang-tidy on the files that a build directory compiles. CUDA files are seen as the emulator's C++."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

Entry = dict[str, str]  # of compile_commands.json
TESTS = Path(__file__).absolute().parents[1] / "tests"

# Every check walks the standard headers too. This leaves out the bodies of templates that nothing uses.
USED_TEMPLATES = "-fdelayed-template-parsing"

# These concern only C++, yet version 14 spends a tenth of its checks' time on them in a C file.
NOT_FOR_C = "--checks=-misc-unused-*-decls,-readability-static-definition-in-anonymous-namespace"


def distinct(entries: list[Entry]) -> list[Entry]:
    """One command for each file.

    Only the vector vocabulary differs by instruction set, so its test gets one for each.
    SIMDe's is left out: its macros raise findings.
    """
    chosen: dict[tuple[str, ...], Entry] = {}
    for entry in entries:
        sets = re.findall(r"-DWM_SIMD_SUFFIX=(\w+)", entry["command"])
        if "simde" not in sets:
            chosen.setdefault((entry["file"], *(sets if "/tests/simd/" in entry["file"] else [])), entry)
    return list(chosen.values())


def analyzer_limit(file: str) -> list[str]:
    """With its usual 225,000 steps a function, the analyzer spends minutes in the loops of the kernels.

    It gets fewer still for tests, which also run under ASan, and for CUDA, whose templates recur.
    """
    steps = 3000 if file.endswith(".cu") or Path(file).is_relative_to(TESTS) else 10000
    return ["-Xclang", "-analyzer-config", "-Xclang", f"max-nodes={steps}"]


def tidy(entry: Entry) -> bool:
    with tempfile.TemporaryDirectory() as database:  # clang-tidy runs every command that it finds for a file
        Path(database, "compile_commands.json").write_text(json.dumps([entry]))
        command = ["clang-tidy-14", "--quiet", "-p", database, entry["file"]]
        command += [f"--extra-arg={word}" for word in [*analyzer_limit(entry["file"]), USED_TEMPLATES]]
        command += [NOT_FOR_C] if entry["file"].endswith(".c") else []
        result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(f"{entry['file']}:\n{result.stdout or result.stderr}", flush=True)
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("pattern", nargs="?", default="", help="only files whose command matches this")
    args = parser.parse_args()

    entries = json.loads((args.build / "compile_commands.json").read_text())
    units = distinct([entry for entry in entries if re.search(args.pattern, entry["command"])])
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        clean = sum(pool.map(tidy, units))
    print(f"clang-tidy: {clean} of {len(units)} units are clean")
    return 0 if units and clean == len(units) else 1


if __name__ == "__main__":
    sys.exit(main())
