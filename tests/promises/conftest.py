import os

import pytest


@pytest.fixture(scope="session")
def executable():
    if not os.environ.get("WARPMATCH"):
        pytest.skip("WARPMATCH does not name the executable")
    return os.path.abspath(os.environ["WARPMATCH"])
