"""`tablelog games list`, and each way in which a package can fail to load."""

import subprocess
import sys

import pytest

from tests.support.packages import DARE, install, register
from tests.support.server import environment, tablelog

# By the name of a copy of Dare: a file of its package, what is put at its end, and what the message must say.
FAULTS = {
    "syntax": ("game.py", "def (", "raised SyntaxError"),
    "plain": ("game.py", "Dare = object", "is not a subclass of tablelog.game.Rules"),
    "unfinished": ("game.py", "class Dare(Rules): pass", "lacks name, title"),
    "misnamed": ("game.py", "Dare.name = 'other'", "the `name` of misnamed.game:Dare is other"),
    "tags": ("game.py", "Dare.fact_types += (type('Again', (Staked,), {}, tag='staked'),)", "The types of its moves"),
    "cards": (
        "game.py",
        "from tablelog.game import CardSet\nDare.card_set_type, Dare.starter_set = CardSet, 'a.toml'",
        "no file a.toml",
    ),
    "earlier": ("version1.py", "import absent", "No module named 'absent'"),
    "tapping": ("taps.py", "1 / 0", "taps.py could not be read. ZeroDivisionError"),
    "single": ("analysis.py", "STATISTICS = ['stakes']", "must be a tuple of `Statistic`"),
    "twice": ("analysis.sql", "-- name: stakes\nSELECT 1;", "two statements named stakes"),
    "prefix": ("lake.sql", "-- name: games\nSELECT 1;", "the table games needs a plain name that begins with prefix_"),
    "card": ("lake.sql", "-- name: card_odds\nSELECT 1;", "card_odds is one of tablelog's"),
}


@pytest.fixture(scope="module")
def listed(tmp_path_factory):
    site = install(DARE, tmp_path_factory.mktemp("site"))
    for name, (faulty, added, _) in FAULTS.items():
        (site / name).mkdir()
        for file in (site / "tablelog_dare").iterdir():
            text = file.read_text().replace("tablelog_dare", name).replace("dare_", f"{name}_")
            text = text.replace('"dare"', f'"{name}"') + (f"\n{added}\n" if file.name == faulty else "")
            (site / name / file.name).write_text(text)
        register(site, f"{name}-package", {name: f"{name}.game:Dare"})
    register(site, "first", {"twin": "a:A", "immunity": "b:B", "Bad Name": "c:C"})
    register(site, "second", {"twin": "a:A"})
    return tablelog("games", "list", site=site)


def test_it_lists_each_game_with_its_versions_and_package(listed):
    rows = [" ".join(line.split()) for line in listed.stdout.splitlines()[1:]]
    assert [row.split()[0] for row in rows] == ["immunity", "domination", "immunowars", "immunomon", "dare"]
    assert rows[1].startswith("domination Domination 1, 2 tablelog ")
    assert rows[-1] == "dare Dare 1, 2 tablelog-dare 1.4"
    assert (listed.returncode, tablelog("games", "list").returncode) == (1, 0)


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_explained(listed, name):
    [line] = (line for line in listed.stderr.splitlines() if line.startswith(f"{name}, of {name}-package 1.0, "))
    assert FAULTS[name][2] in line


def test_a_name_that_is_taken_or_unfit_is_explained(listed):
    assert (
        "immunity, of first 1.0, cannot be played. The name immunity is also taken by the package tablelog."
        in listed.stderr
    )
    assert "twin, of first 1.0, cannot be played. The name twin is also taken by the package second." in listed.stderr
    assert "twin, of second 1.0, cannot be played." in listed.stderr
    assert "Bad Name, of first 1.0, cannot be played. A game's name is a small letter" in listed.stderr


def test_a_package_can_be_imported_before_tablelog_and_loads_nothing_heavy(tmp_path):
    program = """
import sys, tablelog_dare.analysis, tablelog_dare.taps, tablelog_dare.version1
from domain.registry import GAMES
print("dare" in GAMES, *{"duckdb", "jinja2", "litestar", "numpy", "polars", "psycopg", "service"} & set(sys.modules))
"""
    ran = subprocess.run([sys.executable, "-c", program], env=environment(install(DARE, tmp_path)), capture_output=True)
    assert ran.stdout.split() == [b"True"], ran.stderr
