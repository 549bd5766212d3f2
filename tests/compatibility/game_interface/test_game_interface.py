"""A game written against a release still loads and plays.

`names.json`, for 0.1.0, and each `names-VERSION.json` list what a release's games take from the rest of `domain`,
or since 0.3.0 from `tablelog.game`:

    used       each name that they import, and each member of an imported class that they use or override,
               with its parameters or fields
    required   the members of `Rules` that had no default, and since 0.2.0 the same for `Evaluator`
    own        the attributes that they add to `Rules`, which the kernel must leave to them

Each `bridge-VERSION.zip` is a whole game, as its package was installed. Never regenerate these or `guess.txt`.
"""

import inspect
import json
from pathlib import Path
from pkgutil import resolve_name

import pytest

from domain.match.commands import Undo
from domain.match.match import replay
from domain.match.parts.review import Evaluator
from domain.match.rules import Rules
from tests.compatibility.game_interface.describe import is_implemented, members, parameters, playthrough, required
from tests.compatibility.game_interface.guess import Call, Guess
from tests.compatibility.game_interface.package import unpacked
from tests.support.server import tablelog
from tests.support.tables import Table

HERE = Path(__file__).parent
RELEASES = {path.name: json.loads(path.read_text()) for path in sorted(HERE.glob("names*.json"))}
each_release = pytest.mark.parametrize("names", RELEASES.values(), ids=RELEASES)
PACKAGES = sorted(path.stem.removeprefix("bridge-") for path in HERE.glob("bridge-*.zip"))


def test_the_frozen_game_plays_and_reads_as_it_did():
    assert playthrough() == (HERE / "guess.txt").read_text(encoding="utf-8")


def test_the_frozen_game_is_refused_stopped_undone_and_replayed():
    table = Table(Guess, 2)
    assert table.refusal(1, Call("red")) == "not_your_turn"
    assert table.dry_run(0, Call("red")) == []  # it stops before the hidden card is shown
    before = table.view(0).table
    table.do(0, Call("red"))
    assert table.view(1).table != Table(Guess, 2).view(1).table
    table.do(None, Undo(1))
    assert (table.view(0).table, table.view().to_act) == (before, [0])
    assert replay(table.rules, table.play_out().events).state == table.state


@pytest.mark.parametrize("version", PACKAGES)
def test_its_frozen_package_loads_and_passes_the_checks(version, tmp_path):
    checked = tablelog("games", "check", "bridge", site=unpacked(version, tmp_path))
    assert checked.returncode == 0, checked.stdout + checked.stderr


def still_takes(name, then):
    thing = resolve_name(name)
    if then is None:
        return True
    now = parameters(thing)
    if "." in name.partition(":")[2] and is_implemented(resolve_name(name.rpartition(".")[0])):
        return len(now) == len(then)  # it calls by position, and an old game's method takes no further argument
    added = [inspect.signature(thing).parameters[each] for each in now[len(then) :]]
    return now[: len(then)] == then and all(each.default is not inspect.Parameter.empty for each in added)


@each_release
def test_each_name_that_its_games_use_still_takes_their_arguments(names):
    assert [name for name, then in names["used"].items() if not still_takes(name, then)] == []


def test_a_changed_signature_is_caught():
    assert not still_takes("domain.match.rules:Rules.to_act", ["self"])
    assert not still_takes("tablelog.game:Rules.to_act", ["self"])
    assert not still_takes("domain.match.step:find_in_pile", ["state", "key"])
    assert not still_takes("domain.match.step:find_in_pile", ["state", "card", "key"])


@each_release
def test_all_that_a_game_has_gained_to_implement_has_a_default(names):
    assert set(required(Rules)) <= set(names["required"]) <= members(Rules)
    if "required_of_evaluator" in names:
        assert set(required(Evaluator)) <= set(names["required_of_evaluator"]) <= members(Evaluator)


@each_release
def test_rules_take_no_name_that_its_games_have_for_themselves(names):
    assert set(names["own"]) & members(Rules) == set()
