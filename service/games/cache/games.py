"""Games in memory. A cached game can be stale, as other servers write too: see `refresh`."""

import asyncio
import logging
from collections import OrderedDict
from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from typing import Any

from domain.match.chance import SeededDealer
from domain.match.events import Event, read_creation
from domain.match.match import Match, replay, rewinds
from domain.match.rules import Rules
from domain.opening import rules_for, stored_game
from domain.refusal import Refusal
from projections.history import decode_events
from projections.snapshots import snapshot_format
from service.access.callers import Caller
from service.cardsets.store import CardSets
from service.games.cache.history import DAMAGE, INLINE_WORK, Histories, History, damaged
from service.games.cache.idle import IdleGames
from service.games.game import Game, check_access, players_of, token_digests
from service.problems import Problem, as_problem, no_such_game
from service.store.database import Database
from service.workers import WorkerPool

__all__ = ["GameCache", "Slot", "damaged", "history_of"]

MAX_WAITING_PER_GAME = 256
OPEN_GAMES = 256  # at most this many stay open after their last use
RELOADS_AFTER_CONFLICT = 4  # that must find a game up to date before it no longer counts as contested

log = logging.getLogger(__name__)


class Slot:
    """A game's place in the cache, and the lock on it.

    A command changes the game before its commit and keeps the lock until after it, so nobody sees what is not stored.
    """

    __slots__ = ("_lock", "_on_unused", "game", "id", "stays_open", "users")

    def __init__(self, game_id: str, game: Game | None, on_unused: Callable[["Slot"], None]) -> None:
        self.id, self.game, self._on_unused = game_id, game, on_unused
        self.stays_open = True
        self.users = 0
        self._lock = asyncio.Lock()

    async def __aenter__(self) -> "Slot":
        if self.users >= MAX_WAITING_PER_GAME:
            raise Problem(429, "game_busy", "Too many requests are waiting for this game.")
        self.users += 1
        try:
            await self._lock.acquire()
        except BaseException:
            self._leave()
            raise
        return self

    async def __aexit__(self, *error: object) -> None:
        self._lock.release()
        self._leave()

    def _leave(self) -> None:
        self.users -= 1
        if not self.users:
            self._on_unused(self)


class GameCache:
    """A game is in use, or open since a recent use, or idle, or only in the database."""

    def __init__(
        self, database: Database, card_sets: CardSets, workers: WorkerPool, max_bytes: int, max_games: int
    ) -> None:
        self._database, self._card_sets = database, card_sets
        self.histories = Histories(database, workers)
        self._in_use: dict[str, Slot] = {}
        self._open: OrderedDict[str, Slot] = OrderedDict()
        self._max_open = min(OPEN_GAMES, max_games)
        self._idle = IdleGames(max_bytes, max_games - self._max_open)
        # Called with the id of a game that has bots, whenever it is used. Only a server plays bots, and sets this.
        self.wake_bots: Callable[[str], None] = lambda game_id: None

    @asynccontextmanager
    async def fresh(self, caller: Caller, game_id: str) -> AsyncIterator[Game]:
        """The game as stored, for a caller who has access to it. Its moves wait until the block ends."""
        async with self.slot(game_id) as slot:
            game = await self.refresh(slot, caller)
            game.check_access(caller)
            if game.match.rules.setup.bots and (not game.match.over or game.match.proceedings.proposals):
                self.wake_bots(game_id)
            yield game

    def slot(self, game_id: str) -> Slot:
        """Enter it at once, with `async with`."""
        slot = self._in_use.get(game_id)
        if slot is None:
            slot = self._open.pop(game_id) if game_id in self._open else self._new_slot(game_id)
            self._in_use[game_id] = slot
        return slot

    def _new_slot(self, game_id: str) -> Slot:
        """A slow table goes back to idle as soon as it has moved, while its state is still in the CPU's cache."""
        back_soon = self._idle.is_among_last(game_id, self._max_open)
        slot = Slot(game_id, self._idle.take(game_id), self._put_away)
        slot.stays_open = back_soon or slot.game is None
        return slot

    def _put_away(self, slot: Slot) -> None:
        del self._in_use[slot.id]
        game = slot.game
        if game is not None and slot.stays_open:
            self._open[slot.id] = slot
            game = self._open.popitem(last=False)[1].game if len(self._open) > self._max_open else None
        if game is not None:
            try:
                self._idle.put(game)
            except Exception:  # it must not fail a request whose command is stored
                log.exception("Game %s has no snapshot, so it is dropped from memory.", game.id)

    def tokens_of(self, game_id: str) -> Mapping[str, bytes]:
        if idle := self._idle.get(game_id):
            return idle.game.tokens
        slot = self._open.get(game_id) or self._in_use.get(game_id)
        return slot.game.tokens if slot and slot.game else {}

    def rules_of(self, game_id: str) -> Rules[Any] | None:
        """If the game is in memory. They never change, so they cannot be stale."""
        if idle := self._idle.get(game_id):
            return idle.rules
        slot = self._open.get(game_id) or self._in_use.get(game_id)
        return slot.game.match.rules if slot and slot.game else None

    async def refresh(self, slot: Slot, caller: Caller | None = None) -> Game:
        """The game as the database has it now. Only a `caller` with access is told that its package is missing."""
        game, newer, contested = slot.game, [], 0
        if game is not None:
            version = game.match.version
            wanted = {"game": game.id, "version": version, "to": version + INLINE_WORK}
            newer = await self._database.grouped.rows("log/since", wanted)
            contested = RELOADS_AFTER_CONFLICT if len(newer) > 1 else max(game.contested - 1, 0)
        slot.game = None
        try:
            if game is None or not _catch_up(game, newer):
                game = await self._load(slot.id, caller)
        except DAMAGE as error:
            raise damaged() from error
        slot.game, game.contested = game, contested
        return game

    async def reasons(self, game_id: str, versions: Iterable[int]) -> dict[int, str]:
        wanted = {"game": game_id, "versions": list(versions)}
        return dict(await self._database.rows("log/reasons", wanted)) if wanted["versions"] else {}

    async def _load(self, game_id: str, caller: Caller | None) -> Game:
        found = await self._database.grouped.rows("log/load", {"game": game_id, "tail": INLINE_WORK})
        if not found:
            raise no_such_game()
        app, secret, seeds, card_set, first, texts, tokens, version, head, saved_format, saved, tail = found[0]
        if first is None:
            raise damaged()
        creation = read_creation(first)
        try:
            stored_game(creation.move)
        except Refusal as refusal:
            if caller is not None:
                check_access(caller, game_id, app, token_digests(tokens))
            raise as_problem(refusal) from None
        rules = rules_for(creation.move, await self._card_sets.by_hash(card_set) if card_set else None)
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
            creation.recorded_at,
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
    events = decode_events(game.match.rules, [body for _, body in rows[1:]])
    if any(event.type != "move" for event in events):
        return False
    _resume(game.match, events)
    game.head = rows[-1][0]
    return True
