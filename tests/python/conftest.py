"""These test the `warpmatch` that imports: an installed one, or a build's with BUILD/python on PYTHONPATH."""

import os
import subprocess
import sys

import pytest

import warpmatch as wm

# Several frameworks share the card here, and JAX would take three quarters of it.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


@pytest.fixture(scope="session")
def card():
    usable = [device.id for device in wm.devices()[1:] if not device.unusable]
    if not usable:
        pytest.skip("there is no GPU")
    return usable[0]


@pytest.fixture(params=["cpu", "card"])
def device(request):
    return "cpu" if request.param == "cpu" else request.getfixturevalue("card")


@pytest.fixture(scope="session")
def executable():
    if not os.environ.get("WARPMATCH"):
        pytest.skip("WARPMATCH does not name the executable")
    return os.path.abspath(os.environ["WARPMATCH"])


@pytest.fixture
def command(executable, monkeypatch):
    """Runs the executable, which must exit with `code`. A build's Python commands get this interpreter."""
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)

    def run(*arguments, code=0, **options):
        result = subprocess.run(
            [executable, *arguments], capture_output=True, timeout=300, check=False, **options
        )
        assert result.returncode == code, result.stderr
        return result

    return run
