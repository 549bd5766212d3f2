"""One accepted command is one event. Its canonical bytes are what is stored and hashed."""

from functools import cache
from typing import Any, Generic, TypeVar, Union

import msgspec
from msgspec import Struct

from domain.match.commands import COMMANDS, Setup
from domain.match.facts import SHARED_FACTS, Fact, Procedure
from domain.match.moves import Command, Move, Reveal, Roll
from domain.match.rules import Rules

M = TypeVar("M")
F = TypeVar("F")


class EventOf(Struct, Generic[M, F], frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    version: int
    type: str  # `move`, or the command's own type
    seat: int | None
    actor: str
    recorded_at: str
    move: M
    facts: list[F]
    played_at: str | None = None
    replays: int | None = None  # after a correction: the version whose move this plays again
    text_digests: dict[str, str] | None = None  # by field; the texts themselves live outside the log


Event = EventOf[Command, Fact]

canonical = msgspec.json.Encoder(order="sorted").encode


def event_type(command: Command) -> str:
    return "move" if isinstance(command, Move) else str(command.__struct_config__.tag)


def is_play(facts: list[Fact]) -> bool:
    """Whether these facts changed the table, so that an undo can void their event."""
    return any(not isinstance(fact, Procedure) for fact in facts)


def union_of(types: tuple[object, ...]) -> Any:
    return Union[types]  # noqa: UP007 (the members are known only at run time)


class Codec:
    """The decoders for one kind of game."""

    def __init__(self, game: type[Rules[Any]]) -> None:
        moves = (*game.move_types, Reveal, Roll)
        self.move_type = union_of(moves)
        self.command_type = union_of((*moves, *COMMANDS))
        self.fact_type = union_of((*game.fact_types, *SHARED_FACTS))
        event: Any = EventOf
        self.event: msgspec.json.Decoder[Event] = msgspec.json.Decoder(event[self.command_type, self.fact_type])
        # msgspec works a bare union out anew for each conversion, but remembers a struct.
        self.posted: Any = msgspec.defstruct("Posted", [("move", self.move_type)])
        self.state = msgspec.msgpack.Decoder(game.state_type)


@cache
def codec_for(game: type[Rules[Any]]) -> Codec:
    return Codec(game)


class _Creation(Struct):
    move: Setup


class Creation(_Creation):
    """A game's first event without its facts, which hold the whole deal."""

    recorded_at: str


read_creation = msgspec.json.Decoder(Creation).decode


def read_setup(first_event: bytes | str) -> Setup:
    return msgspec.json.decode(first_event, type=_Creation).move
