"""A game written against 0.1.0 still loads and plays.

`names.json` lists what that release's four games take from the shared modules of `domain`:

    used       each name that they import, and each member of an imported class that they use or override,
               with its parameters or fields
    required   the members of `Rules` that had no default
    own        the attributes that they add to `Rules`, which the kernel must leave to them

Never regenerate it or `guess.txt`.
"""

import inspect
import json
from pathlib import Path
from pkgutil import resolve_name

import pytest

from domain.match.commands import Undo
from domain.match.match import replay
from domain.match.rules import Rules
from tests.compatibility.game_interface.describe import parameters, playthrough
from tests.compatibility.game_interface.guess import Call, Guess
from tests.support.tables import Table

HERE = Path(__file__).parent
NAMES = json.loads((HERE / "names.json").read_text())
DECLARED = {name for part in Rules.__mro__ for name in inspect.get_annotations(part)}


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


@pytest.mark.parametrize("name", NAMES["used"])
def test_a_name_that_released_games_use_still_takes_their_arguments(name):
    thing, then = resolve_name(name), NAMES["used"][name]
    if then is None:
        return
    now = parameters(thing)
    added = now[len(then) :]
    if name.startswith("domain.match.rules:Rules."):
        # The kernel calls these by position, and an old game's method takes no further argument.
        assert len(now) == len(then)
    else:
        assert now[: len(then)] == then
    if added:
        given = inspect.signature(thing).parameters
        assert [each for each in added if given[each].default is inspect.Parameter.empty] == []


def test_all_that_rules_have_gained_has_a_default():
    required = Rules.__abstractmethods__ | {name for name in DECLARED if not hasattr(Rules, name)}
    assert required <= set(NAMES["required"])
    assert set(NAMES["required"]) <= DECLARED | set(dir(Rules))


def test_rules_take_no_name_that_a_released_game_has_for_itself():
    assert set(NAMES["own"]) & (DECLARED | set(dir(Rules))) == set()
