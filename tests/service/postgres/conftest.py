import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest


@pytest.fixture
def hold():
    """Start other processes that use a data folder. Each ends with the test at the latest."""
    with ExitStack() as stack:

        def start(*arguments, **env):
            process = subprocess.Popen(
                [sys.executable, "-m", "tests.service.postgres.holder", *map(str, arguments)],
                cwd=Path(__file__).parents[3],
                env={**os.environ, **env},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
                start_new_session=True,
            )
            return stack.enter_context(process)

        yield start
