"""`tablelog games new`, and the tutorial that starts from it."""

import re
import shlex
import subprocess
import sys
import tomllib

import pytest
from click.testing import CliRunner

from service.cli.new_game import new_game
from tests.support.packages import install
from tests.support.server import ROOT, TABLELOG, environment, tablelog


def new(*arguments):
    return CliRunner().invoke(new_game, list(map(str, arguments)))


def test_the_new_package_hides_hands_and_passes_its_checks(tmp_path):
    assert new("crazy-8s", "--dir", tmp_path / "a folder").exit_code == 0
    site = install(tmp_path / "a folder", tmp_path / "site")
    assert re.search(r"crazy-8s +Crazy 8s +1 +tablelog-crazy-8s 0.1.0", tablelog("games", "list", site=site).stdout)
    checked = tablelog("games", "check", "crazy-8s", site=site)
    assert checked.returncode == 0, checked.stdout + checked.stderr
    assert re.search(r"ok +\S*leak", checked.stdout)


@pytest.mark.parametrize("name", ["none", "move", "class", "my-game", "a__b"])
def test_a_name_that_means_something_else_still_gives_working_code(tmp_path, name):
    assert new(name, "--dir", tmp_path).exit_code == 0
    declared = tomllib.loads((tmp_path / "pyproject.toml").read_text())["project"]["entry-points"]["tablelog.games"]
    module, _, class_name = declared[name].partition(":")
    defined = {"__name__": __name__}
    exec((tmp_path / f"{module.replace('.', '/')}.py").read_text(), defined)
    assert defined[class_name].name == name


@pytest.mark.parametrize(
    ("name", "why"),
    [
        *((name, "a small letter and up to 31 more") for name in ("Hearts", "7up", "a b", "../up", "", "x" * 33)),
        ("hearts-", "must end in a letter or a digit"),
        ("immunity", "immunity is taken, by the package tablelog"),
    ],
)
def test_a_bad_or_taken_name_is_refused_and_nothing_is_written(tmp_path, name, why):
    result = new(name, "--dir", tmp_path / "new")
    assert (result.exit_code, why in result.stderr, list(tmp_path.iterdir())) == (2, True, [])


@pytest.mark.parametrize(
    ("folder", "why"), [("", "not empty"), ("notes", "is a file"), ("notes/in", "Not a directory")]
)
def test_a_folder_that_cannot_take_the_package_is_left_alone(tmp_path, folder, why):
    (tmp_path / "notes").write_text("mine")
    result = new("hearts", "--dir", tmp_path / folder)
    assert result.exit_code in (1, 2)
    assert why in result.stderr
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("notes", "mine")]


def test_the_tutorial_makes_a_hearts_that_passes_its_own_test_and_the_checks(tmp_path):
    """`pip install -e` needs a package index, so the package is laid out as pip would, before each set of commands."""
    page = (ROOT / "docs/adding-a-game.md").read_text()
    *game, test = re.findall(r"^```python\n(.*?)^```", page, re.DOTALL | re.MULTILINE)
    starting, testing = re.findall(r"^```sh\n(.*?)^```", page, re.DOTALL | re.MULTILINE)
    making, installing, _ = starting.splitlines()
    project = tmp_path / installing.removeprefix("pip install -e ")

    def run(commands, site=None):
        programs = f'tablelog() {{ {shlex.join(TABLELOG)} "$@"; }}\npytest() {{ "{sys.executable}" -m pytest "$@"; }}\n'
        command = ["sh", "-ec", programs + commands]
        ran = subprocess.run(command, env=environment(site), cwd=tmp_path, capture_output=True, text=True, timeout=300)
        assert ran.returncode == 0, ran.stdout + ran.stderr
        return ran.stdout

    run(making)
    (project / "tablelog_hearts/game.py").write_text("\n".join(game))
    (tmp_path / "test_hearts.py").write_text(test)
    output = run(testing, install(project, tmp_path / "site"))
    assert "1 passed" in output
    assert "Hearts, rules version 1" in output
