"""A game's moves and facts may have the same tags as the kernel's."""

import json

import msgspec
import pytest

from domain.match import commands, facts
from domain.match.events import canonical, codec_for
from domain.match.match import replay
from domain.match.moves import Move
from domain.match.rules import Rules
from service.http.openapi.games import GameSchemas, parts_of
from service.http.openapi.schemas import Schemas
from service.sheets.endings import FinishRow, VoidRow, kernel_rows
from tests.conformance.bluff import Bluff
from tests.support.tables import Table


class Void(Move, tag="void", frozen=True):
    """Says that the seat holds no heart. It has the very bytes of the referee's command."""


class Voided(facts.Fact, tag="voided", frozen=True):
    pass


class Drawn(facts.Fact, tag="drawn", frozen=True):
    """The hand is a tie."""

    seat: int


class Namesakes(Bluff):
    move_types, fact_types = (*Bluff.move_types, Void), (*Bluff.fact_types, Voided, Drawn)

    def play(self, state, seat, move, step):
        if not isinstance(move, Void):
            return super().play(state, seat, move, step)
        step.emit(Voided())
        step.emit(Drawn(seat))


@pytest.fixture
def game():
    game = Table(Namesakes, 3)
    game.do(0, Void())
    assert not game.match.over
    game.do(None, commands.Void())
    return game


def test_each_event_is_read_back_as_it_was_made(game):
    codec = codec_for(Namesakes)
    bodies = list(map(codec.encode, game.events))
    assert list(map(codec.event.decode, bodies)) == codec.event.decode_lines(b"\n".join(bodies)) == game.events
    assert replay(game.rules, codec.event.decode_lines(b"\n".join(bodies[:2]))).status == "playing"
    assert replay(game.rules, codec.event.decode_lines(b"\n".join(bodies))).state.voided


def test_only_the_kernels_fact_is_marked_and_the_bytes_stay_canonical(game):
    _, own, kernels = map(codec_for(Namesakes).encode, game.events)
    assert own == canonical(game.events[1])
    assert json.loads(kernels)["facts"] == [{"$kernel": True, "type": "voided"}]
    assert canonical(json.loads(kernels)) == kernels


def test_a_command_cannot_pass_for_a_move(game):
    body = canonical(msgspec.structs.replace(game.events[1], move=commands.Pause()))
    with pytest.raises(msgspec.ValidationError):
        codec_for(Namesakes).event.decode(body)


def test_a_sheet_gives_the_tag_to_the_game_and_a_prefix_to_the_referee():
    rows = kernel_rows(Namesakes)
    assert (rows["tablelog_void"], rows["finish"]) == (VoidRow, FinishRow)
    assert "void" not in rows


def test_the_openapi_document_has_both(monkeypatch):
    games: dict[str, type[Rules]] = {"bluff": Namesakes}
    monkeypatch.setattr("service.http.openapi.games.GAMES", games)
    schemas = Schemas()
    GameSchemas(schemas)
    wanted = {tag: schemas.of(parts_of(Namesakes)[part]) for tag, part in (("void", "command"), ("voided", "fact"))}
    components = schemas.components()

    def named(reference):
        return components[reference["$ref"].rpartition("/")[2]]

    for tag, union in wanted.items():
        assert [named(each)["properties"]["type"]["const"] for each in named(union)["anyOf"]].count(tag) == 2
