"""One accepted command is one event. Its canonical bytes are what is stored and hashed."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, Generic, TypeVar, Union

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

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
    return "move" if isinstance(command, Move) else tag_of(type(command))


def is_play(facts: list[Fact]) -> bool:
    """Whether these facts changed the table, so that an undo can void their event."""
    return any(not isinstance(fact, Procedure) for fact in facts)


def union_of(types: tuple[object, ...]) -> Any:
    return Union[types]  # noqa: UP007 (the members are known only at run time)


def tag_of(kind: type[Struct]) -> str:
    return str(kind.__struct_config__.tag)


class Codec:
    """How the events of one kind of game are read and written."""

    def __init__(self, game: type[Rules[Any]]) -> None:
        moves = (*game.move_types, Reveal, Roll)
        self.move_type = union_of(moves)
        commands, self.shadowed_commands = _split_by_tags(COMMANDS, game.move_types)
        facts, self.shadowed_facts = _split_by_tags(SHARED_FACTS, game.fact_types)
        # A union holds a tag once, so these two lack the kernel's types whose tags the game uses.
        self.command_type = union_of((*moves, *commands))
        self.fact_type = union_of((*game.fact_types, *facts))
        self.event: msgspec.json.Decoder[Event] | _SharedTagEvents
        self.encode: Callable[[Event], bytes] = canonical
        if self.shadowed_commands or self.shadowed_facts:
            self.event = _SharedTagEvents(self)
            self.encode = self.event.encode
        else:
            event: Any = EventOf
            self.event = msgspec.json.Decoder(event[self.command_type, self.fact_type])
        # msgspec works a bare union out anew for each conversion, but remembers a struct.
        self.posted: Any = msgspec.defstruct("Posted", [("move", self.move_type)])
        self.state = msgspec.msgpack.Decoder(game.state_type)


def _split_by_tags(kernel: Sequence[type[Struct]], own: Sequence[type[Struct]]) -> tuple[tuple[type[Struct], ...], ...]:
    """The kernel's types whose tags the game leaves free, and those whose tags it uses."""
    used = set(map(tag_of, own))
    return tuple(k for k in kernel if tag_of(k) not in used), tuple(k for k in kernel if tag_of(k) in used)


class _SharedTagEvents:
    """For a game that uses one of the kernel's tags.

    An event's `type` tells a move from a control command. Of two facts with one tag, the kernel's is marked.
    So what a game has stored keeps its meaning when the kernel later takes up one of its tags.
    """

    _MARK = b'{"$kernel":true,'  # `$` sorts before any field's name, so the bytes stay canonical
    _outline = msgspec.json.Decoder(EventOf[Raw, Raw])
    _command = msgspec.json.Decoder(union_of(COMMANDS))
    _kernel_fact = msgspec.json.Decoder(union_of(SHARED_FACTS))

    def __init__(self, codec: Codec) -> None:
        self._move, self._fact = msgspec.json.Decoder(codec.move_type), msgspec.json.Decoder(codec.fact_type)
        self._marked = codec.shadowed_facts

    def encode(self, event: Event) -> bytes:
        facts = [Raw(self._MARK + canonical(f)[1:]) if type(f) in self._marked else f for f in event.facts]
        return canonical(replace(event, facts=facts))

    def decode(self, body: bytes | str) -> Event:
        return self._typed(self._outline.decode(body))

    def decode_lines(self, bodies: bytes | str) -> list[Event]:
        return list(map(self._typed, self._outline.decode_lines(bodies)))

    def _typed(self, outline: Any) -> Event:
        move = (self._move if outline.type == "move" else self._command).decode(outline.move)
        event: Event = replace(outline, move=move, facts=[self._read_fact(bytes(fact)) for fact in outline.facts])
        return event

    def _read_fact(self, body: bytes) -> Any:
        if body.startswith(self._MARK):
            return self._kernel_fact.decode(b"{" + body.removeprefix(self._MARK))
        return self._fact.decode(body)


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
