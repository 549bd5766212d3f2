"""The benchmark at a toy size, so that it keeps up with the product. Nothing here asserts on time."""

import subprocess
import sys
from collections import deque
from urllib.parse import urlsplit

import pytest

from tests.benchmarks.speed.load import Burst, Invalid, raw_request
from tests.support.server import ROOT, environment

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the benchmark reads /proc")


def test_a_toy_run_passes_its_own_checks_and_reports_its_ratios():
    flags = "--only eventsourcing_many,crowd --spectators 3 --tables 8 --connections 2"
    flags += " --seconds 0.02 --rounds 1 --tunings 1"
    command = [sys.executable, "-m", "tests.benchmarks.speed", *flags.split()]
    done = subprocess.run(command, cwd=ROOT, env=environment(), capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    assert "Moves/s at 8 tables against 2 tables" in done.stdout
    assert "Moves/s against eventsourcing" in done.stdout
    assert "A move reaching 3 spectators" in done.stdout


def test_a_refused_move_makes_the_run_invalid(server):
    request = raw_request("POST", "/v1/games/none/moves", "not-a-key", b"{}")
    with pytest.raises(Invalid, match=r"Expected HTTP/1\.1 201 but got .*401"):
        Burst(urlsplit(server.url).port, [deque([request])]).run()
