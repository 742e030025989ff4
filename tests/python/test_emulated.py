"""Runs the tests that need a card, but no framework, on the package in WARPMATCH_EMULATED_PYTHON.

An emulated card does its work only when the host waits for it, so a missing wait gives wrong results.
"""

import os
from pathlib import Path

import pytest

from .support import run_python


@pytest.fixture
def environment():
    package = os.environ.get("WARPMATCH_EMULATED_PYTHON")
    if not package:
        pytest.skip("WARPMATCH_EMULATED_PYTHON does not name the emulated package's directory")
    return os.environ | {"PYTHONPATH": package}


def test_a_call_outlasts_a_fault_or_raises(environment, tmp_path):
    run_python(Path(__file__).with_name("faults.py").read_text(), env=environment, cwd=tmp_path)


def test_on_emulated_cards(environment):
    names = "align", "align_inputs", "array", "calls", "dlpack", "dtw", "nanopore", "search", "signal"
    names += "spatial", "spatial_judges"
    files = [str(Path(__file__).with_name(f"test_{name}.py")) for name in names]
    program = f"import sys, pytest; sys.exit(pytest.main([*{files}, '-k', 'card', '-p', 'no:cacheprovider']))"
    summary = run_python(program, env=environment).stdout
    assert "passed" in summary
    assert "skipped" not in summary
