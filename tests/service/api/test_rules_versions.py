"""A game keeps the rules that it began with, and a new version starts nothing afresh."""

import json

import msgspec
import pytest

from domain.registry import GAMES, versions_of
from tests.conformance.playthroughs import played, short_options
from tests.support.server import ok, refused

CHANGED = [name for name, game in GAMES.items() if game.version > 1]


def sheet_of(name, **heading):
    """A whole game that version 1 accepts."""
    first = versions_of(GAMES[name])[0]
    game = played(first, "table", "greedy")
    lines = [{"game": name, "players": game.names, "options": short_options(first), **heading}]
    lines += [{"seat": event.seat, "move": msgspec.to_builtins(event.move)} for event in game.events[1:]]
    return "\n".join(map(json.dumps, lines)).encode()


@pytest.mark.parametrize("name", CHANGED)
def test_a_game_gets_the_newest_rules_unless_it_asks_for_older(name, app):
    assert app.new_game(name, 3).view()["rules_version"] == 2
    old = app.new_game(name, 3, rules_version=1)
    old.play(3)
    old.undo(2)
    old.play(1)
    assert old.view()["rules_version"] == 1
    assert ok(app.get(f"{old.path}/audit"))["problems"] == []


@pytest.mark.parametrize(("name", "version"), [("immunity", 2), ("domination", 3)])
def test_a_version_that_does_not_exist_is_refused(name, version, app):
    answer = app.post("/v1/games", {"game": name, "players": ["A", "B", "C"], "rules_version": version})
    assert refused(answer) == (422, "unknown_rules_version")


@pytest.mark.parametrize(("row", "protected"), [("", 3), ("Rules version:,1\n", 1)])
def test_a_csv_sheet_can_ask_for_older_rules(row, protected, app):
    sheet = f"game,domination\nplayers,Ana,Bo,Cy\n{row}seat,type,card\nAna,reveal,JH 5H 6H\n"
    imported = ok(app.post("/v1/records", sheet.encode()))
    assert ok(app.get(f"/v1/games/{imported['id']}"))["table"]["seats"][0]["piles"][0]["protected"] == protected


@pytest.mark.parametrize("name", CHANGED)
def test_a_sheet_stored_under_older_rules_is_not_stored_again(name, app):
    first = ok(app.post("/v1/records", sheet_of(name, rules_version=1)))
    again = ok(app.post("/v1/records", sheet_of(name)))
    assert (first["created"], again["created"], again["id"]) == (True, False, first["id"])
