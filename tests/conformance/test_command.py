"""`tablelog games check`, on games that are installed from outside."""

from pathlib import Path
from shutil import copy

import pytest

from tests.support.packages import install, register
from tests.support.server import tablelog

HERE = Path(__file__).parent
LEAKY = """
from hearts import Hearts
from tablelog.game import Viewer

class Leaky(Hearts):
    name = "leaky"

    def table(self, state, viewer):
        return super().table(state, Viewer(everything=True))
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = install(HERE.parents[1] / "docs/examples/bridge", tmp_path_factory.mktemp("site"))
    copy(HERE / "hearts.py", site)
    (site / "leaky.py").write_text(LEAKY)
    (site / "pytest.py").write_text("raise ImportError('an author need not have pytest')")
    games = {"hearts": "hearts:Hearts", "partnership-hearts": "hearts:PartnershipHearts", "leaky": "leaky:Leaky"}
    return register(site, "tablelog-hearts", games)


@pytest.mark.parametrize("name", ["hearts", "partnership-hearts", "bridge"])
def test_a_right_game_passes(site, name):
    run = tablelog("games", "check", name, site=site)
    assert (run.returncode, run.stdout.endswith(" passed, 0 failed.\n")) == (0, True), run.stdout + run.stderr
    assert "views compared" in run.stdout


def test_a_leak_fails_with_the_command_that_shows_it_again(site):
    run = tablelog("games", "check", "leaky", "--only", "undo", "--only", "leaks", "--seed", "7", site=site)
    assert run.returncode == 1
    assert "There is a leak in the view of a spectator" in run.stdout
    assert run.stdout.endswith("1 passed, 1 failed.\n")
    told, _, rest = run.stdout.partition("FAILED")[2].partition("To see it again: tablelog ")
    assert told in tablelog(*rest.splitlines()[0].split(), site=site).stdout


def test_an_unknown_game_is_refused():
    run = tablelog("games", "check", "herts")
    assert (run.returncode, "Traceback" in run.stderr, "immunity" in run.stderr) == (1, False, True)
