"""Games in memory. A cached game can be stale, as other servers write too: see `refresh`."""

import asyncio
from collections import OrderedDict
from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from typing import Any

from domain.match.chance import SeededDealer
from domain.match.events import Event, read_setup
from domain.match.match import Match, replay, rewinds
from domain.match.rules import Rules
from domain.opening import rules_for
from projections.history import decode_events
from projections.snapshots import snapshot_format
from service.access.callers import Caller
from service.cardsets.store import CardSets
from service.games.cache.history import DAMAGE, INLINE_WORK, Histories, History, damaged
from service.games.game import Game, players_of, token_digests
from service.problems import Problem, no_such_game
from service.store.database import Database
from service.workers import WorkerPool

__all__ = ["GameCache", "Slot", "damaged", "history_of"]

MAX_WAITING_PER_GAME = 256


class Slot:
    """A game's place in the cache, and the lock on it.

    A command changes the game before its commit and keeps the lock until after it, so nobody sees what is not stored.
    """

    __slots__ = ("_lock", "game", "id", "users")

    def __init__(self, game_id: str) -> None:
        self.id = game_id
        self.game: Game | None = None
        self.users = 0
        self._lock = asyncio.Lock()

    async def __aenter__(self) -> "Slot":
        if self.users >= MAX_WAITING_PER_GAME:
            raise Problem(429, "game_busy", "Too many requests are waiting for this game.")
        self.users += 1
        try:
            await self._lock.acquire()
        except BaseException:
            self.users -= 1
            raise
        return self

    async def __aexit__(self, *error: object) -> None:
        self.users -= 1
        self._lock.release()


class GameCache:
    def __init__(self, database: Database, card_sets: CardSets, workers: WorkerPool, capacity: int) -> None:
        self._database, self._card_sets, self._capacity = database, card_sets, capacity
        self.histories = Histories(database, workers)
        self._slots: OrderedDict[str, Slot] = OrderedDict()
        # Called with the id of a game that has bots, whenever it is used. Only a server plays bots, and sets this.
        self.wake_bots: Callable[[str], None] = lambda game_id: None

    @asynccontextmanager
    async def fresh(self, caller: Caller, game_id: str) -> AsyncIterator[Game]:
        """The game as stored, for a caller who has access to it. Its moves wait until the block ends."""
        async with self.slot(game_id) as slot:
            game = await self.refresh(slot)
            game.check_access(caller)
            if game.match.rules.setup.bots and (not game.match.over or game.match.proceedings.proposals):
                self.wake_bots(game_id)
            yield game

    def slot(self, game_id: str) -> Slot:
        """Enter it at once, with `async with`."""
        slot = self._slots.get(game_id)
        if slot is not None:
            self._slots.move_to_end(game_id)
            return slot
        for _ in range(len(self._slots) - self._capacity + 1):
            oldest = self._slots.popitem(last=False)[1]
            if oldest.users:
                self._slots[oldest.id] = oldest
        slot = self._slots[game_id] = Slot(game_id)
        return slot

    def tokens_of(self, game_id: str) -> Mapping[str, bytes]:
        slot = self._slots.get(game_id)
        return slot.game.tokens if slot and slot.game else {}

    async def refresh(self, slot: Slot) -> Game:
        """The game as the database has it now."""
        game = slot.game
        newer = [] if game is None else await self._since(game)
        slot.game = None
        try:
            if game is None or not _catch_up(game, newer):
                game = await self._load(slot.id)
        except DAMAGE as error:
            raise damaged() from error
        slot.game = game
        return game

    async def reasons(self, game_id: str, versions: Iterable[int]) -> dict[int, str]:
        wanted = {"game": game_id, "versions": list(versions)}
        return dict(await self._database.rows("log/reasons", wanted)) if wanted["versions"] else {}

    async def _since(self, game: Game) -> list[Any]:
        version = game.match.version
        wanted = {"game": game.id, "after": version - 1, "to": version + INLINE_WORK}
        return await self._database.rows("log/bodies", wanted)

    async def _load(self, game_id: str) -> Game:
        found = await self._database.rows("log/load", {"game": game_id, "tail": INLINE_WORK})
        if not found:
            raise no_such_game()
        app, secret, seeds, card_set, first, texts, tokens, version, head, saved_format, saved, tail = found[0]
        if first is None:
            raise damaged()
        rules = rules_for(read_setup(first), await self._card_sets.by_hash(card_set) if card_set else None)
        events = decode_events(rules, tail)
        match = None
        if saved is None:
            match = replay(rules, events)
        elif saved_format == snapshot_format(type(rules)):
            match = _resume(Match.from_snapshot(rules, saved), events)
        if match is None or match.version != version:
            match = await self.histories.run(History(game_id, app, rules, version), _replay_or_refuse)
        return Game(
            game_id,
            app,
            secret,
            SeededDealer(secret, seeds),
            match,
            head,
            decode_events(rules, [first])[0].recorded_at,
            players_of(rules.setup, texts or {}),
            token_digests(tokens),
            await self.reasons(game_id, match.proceedings.proposals),
        )


def history_of(game: Game, version: int | None = None) -> History:
    return History(game.id, game.app, game.match.rules, game.match.version if version is None else version)


def _replay_or_refuse(rules: Rules[Any], events: Sequence[Event]) -> Match:
    try:
        return replay(rules, events)
    except DAMAGE as error:
        raise damaged() from error


def _resume(match: Match, events: Sequence[Event]) -> Match | None:
    if any(map(rewinds, events)):
        return None
    for event in events:
        match.apply(event)
    return match


def _catch_up(game: Game, rows: Sequence[tuple[bytes, str]]) -> bool:
    """Fold in what other servers have stored. `rows` start at the game's own last event.

    False if the game must be loaded afresh: anything but a move may have changed tokens or texts too,
    and after many moves the snapshot is the shorter way.
    """
    if not 0 < len(rows) <= INLINE_WORK or rows[0][0] != game.head:
        return False
    events = decode_events(game.match.rules, (body for _, body in rows[1:]))
    if any(event.type != "move" for event in events):
        return False
    _resume(game.match, events)
    game.head = rows[-1][0]
    return True
