import os

import pytest


@pytest.fixture
def fuzz():
    """How many times the usual number of cases to try, and from which seed."""
    return int(os.environ.get("FUZZ_TIMES", "1")), int(os.environ.get("FUZZ_SEED", "1"))
