"""Work on a game's events: at once if they are few, and otherwise in a worker process, which reads them itself."""

import copyreg
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, TypeVar, TypeVarTuple, overload

import msgspec
from msgspec import Struct

from domain.cardsets.base import CardSet
from domain.match.commands import Setup
from domain.match.events import Event, codec_for
from domain.match.match import Match
from domain.match.rules import Rules
from domain.opening import rules_for
from projections.history import decode_events
from service.problems import Problem
from service.store.database import Database, Row
from service.store.reader import Reader, RowSource
from service.workers import WorkerPool

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

# Work is counted in events decoded and folded. This much takes the event loop about as long as a few moves do,
# and less than a worker needs to connect to the database.
INLINE_WORK = 256
DECISION_WORK = 8  # to decide, encode and hash one event
# What decoding and folding raise on events that the rules did not write.
DAMAGE = (msgspec.DecodeError, LookupError, ValueError)


class History(Struct, frozen=True):
    """Names a game's events up to a version. They never change, so a task on them has one result."""

    game_id: str
    app: str
    rules: Rules[Any]
    version: int

    def __reduce__(self) -> tuple[Any, ...]:
        return _history, (self.game_id, self.app, self.rules.setup, self.rules.card_set, self.version)


class Histories:
    def __init__(self, database: Database, workers: WorkerPool) -> None:
        self._database, self._workers = database, workers

    async def run(
        self,
        history: History,
        task: Callable[[Rules[Any], list[Event], *Arguments], T],
        *arguments: *Arguments,
        extra_work: int = 0,
    ) -> T:
        """`task(rules, events, *arguments)`, which must be fit for the `WorkerPool`."""
        if history.version + extra_work <= INLINE_WORK:
            return task(history.rules, await self.read(history), *arguments)
        return await self._workers.run(history.app, _read_and_run, Reader.of(self._database), history, task, arguments)

    async def query(
        self,
        history: History,
        task: Callable[[RowSource, Rules[Any], *Arguments], Awaitable[T]],
        *arguments: *Arguments,
        work: int,
    ) -> T:
        """The same for a task that reads what it needs itself: `task(database, rules, *arguments)`."""
        if work <= INLINE_WORK:
            return await task(self._database, history.rules, *arguments)
        return await self._workers.run(history.app, _query, Reader.of(self._database), history, task, arguments)

    async def read(self, history: History) -> list[Event]:
        """On the event loop, so only for a history that is known to be short."""
        return _decoded(history, await self._database.rows("log/bodies", _wanted(history)) if history.version else [])


class PackedEvents(Sequence[Event]):
    """Events that are decoded only when they are read, so that thousands come back from a worker at little cost."""

    def __init__(self, game: type[Rules[Any]], bodies: list[bytes]) -> None:
        self._game, self._bodies = game, bodies

    def __len__(self) -> int:
        return len(self._bodies)

    @overload
    def __getitem__(self, index: int) -> Event: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Event]: ...
    def __getitem__(self, index: int | slice) -> Event | Sequence[Event]:
        if isinstance(index, slice):
            return PackedEvents(self._game, self._bodies[index])
        return codec_for(self._game).event.decode(self._bodies[index])


def damaged() -> Problem:
    return Problem(500, "log_damaged", "This game's log cannot be read. Its audit says where it is damaged.")


def _wanted(history: History) -> dict[str, Any]:
    return {"game": history.game_id, "after": 0, "to": history.version}


def _decoded(history: History, found: Sequence[Row]) -> list[Event]:
    if len(found) != history.version:
        raise damaged()
    try:
        return decode_events(history.rules, (body for _, body in found))
    except DAMAGE as error:
        raise damaged() from error


def _read_and_run(reader: Reader, history: History, task: Callable[..., T], arguments: tuple[Any, ...]) -> T:
    events = _decoded(history, reader.read(_wanted(history), "log/bodies")[0] if history.version else [])
    return task(history.rules, events, *arguments)


def _query(reader: Reader, history: History, task: Callable[..., Awaitable[T]], arguments: tuple[Any, ...]) -> T:
    return reader.run(lambda source: task(source, history.rules, *arguments))


def _history(game_id: str, app: str, setup: Setup, card_set: CardSet | None, version: int) -> History:
    return History(game_id, app, rules_for(setup, card_set), version)


def _match(setup: Setup, card_set: CardSet | None, snapshot: bytes, reached_hidden: bool) -> Match:
    match = Match.from_snapshot(rules_for(setup, card_set), snapshot)
    match.reached_hidden = reached_hidden
    return match


# A game's rules need not survive pickling, so they are made afresh from their setup on the other side.
copyreg.pickle(Match, lambda m: (_match, (m.rules.setup, m.rules.card_set, m.snapshot(), m.reached_hidden)))
