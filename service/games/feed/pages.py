"""Reading the feed. It loads no game into the cache, and words each event as a spectator sees it during play."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress
from operator import itemgetter
from typing import Annotated, Any

from msgspec import Meta, Struct

from domain.match.awaited import Awaited
from domain.match.events import codec_for, read_setup
from domain.match.match import Status
from domain.match.narration import narrate
from domain.match.rules import Rules
from domain.match.viewer import PUBLIC
from domain.match.views import seen_event
from domain.opening import NOT_INSTALLED, rules_for, stored_game
from domain.refusal import Refusal
from service.access.callers import Caller
from service.cardsets.store import CardSets
from service.games.cache.games import GameCache
from service.games.cache.history import DAMAGE, History, damaged
from service.games.feed.gaps import check_cursor
from service.games.game import name_at
from service.games.queries.awaited import earlier_awaited
from service.problems import Problem, bad_field
from service.store.database import Database, Row

MAX_PAGE = 1_000
NOW = "now"
_GAMES_AT_ONCE = 100  # so that a page leaves the event loop to moves now and then, and still keeps up with them

Cursor = Annotated[str, Meta(pattern=r"^([0-9]{1,18}|now)$(?!\n)")]


class FeedEvent(Struct, frozen=True):
    """`status` and `to_act` are the game's after this event."""

    cursor: str
    game_id: str
    version: int
    type: str
    status: Status
    to_act: list[int]
    sentence: str


class FeedPage(Struct):
    """Oldest first. `next` is the `after` to go on from, also when there are no events."""

    events: list[FeedEvent]
    next: str


class Audience(Struct, frozen=True):
    """Whose feed: one player's, one app's, or with neither an admin's, which has every app's games."""

    app: str | None
    player: str | None = None


def audience_of(caller: Caller) -> Audience:
    if caller.player is not None:
        return Audience(caller.player.app, caller.player.key)
    app = caller.require_key("app", "referee", to="follow the feed, unless it is a player's token")
    return Audience(None if caller.role == "admin" else app)


class Feed:
    """A cursor is a position in the log. Those are handed out in the order of commits, so a reader can skip none."""

    def __init__(self, database: Database, card_sets: CardSets, games: GameCache) -> None:
        self._database, self._card_sets, self._games = database, card_sets, games

    async def page(self, audience: Audience, after: str, limit: int) -> FeedPage:
        """Raises `CursorLost`."""
        if after == NOW:
            return FeedPage([], str(await self.last_position()))
        query = "feed/of_player" if audience.player else "feed/of_app" if audience.app else "feed/of_all"
        wanted = {"app": audience.app, "player": audience.player, "after": int(after), "limit": limit}
        events = await self.events([position for (position,) in await self._database.rows(query, wanted)])
        if not await check_cursor(self._database, int(after)):  # last, in case the failover came during the read
            raise bad_field("after", "it is past the end of the log, so it is another server's")
        return FeedPage(events, events[-1].cursor if events else after)

    async def last_position(self) -> int:
        [(position,)] = await self._database.rows("log/last_position")
        return int(position or 0)

    async def events(self, positions: Sequence[int]) -> list[FeedEvent]:
        if not positions:
            return []
        by_game: dict[str, list[Row]] = {}
        for row in await self._database.rows("feed/events", {"positions": ",".join(map(str, positions))}):
            by_game.setdefault(row[1], []).append(row)
        events = await self._of_games_in_memory(by_game)
        others = await self._database.rows("feed/games", {"games": list(by_game)}) if by_game else []
        for number, game in enumerate(others, 1):
            try:
                events += await self._of_stored_game(game, by_game[game[0]])
            except (Problem, Refusal) as problem:
                if problem.code not in ("log_damaged", NOT_INSTALLED):
                    raise
                # One unreadable game must not hold up the feed of all the others.
                events += [
                    FeedEvent(str(position), game_id, version, "unreadable", game[-1], [], problem.detail)
                    for position, game_id, version, *_ in by_game[game[0]]
                ]
            if number % _GAMES_AT_ONCE == 0:
                await asyncio.sleep(0)
        return sorted(events, key=lambda event: int(event.cursor))

    async def _of_games_in_memory(self, by_game: dict[str, list[Row]]) -> list[FeedEvent]:
        """The short way, which most new events take. It removes the games that it has worded."""
        known = {
            game_id: rules
            for game_id, stored in by_game.items()
            if (rules := self._games.rules_of(game_id)) and all(map(_status, stored))
        }
        events: list[FeedEvent] = []
        named = await self._database.rows("feed/names", {"games": ",".join(known)}) if known else []
        for number, (game_id, texts) in enumerate(named, 1):
            with suppress(*DAMAGE):
                events += _worded(known[game_id], texts, by_game[game_id], {})
                del by_game[game_id]
            if number % _GAMES_AT_ONCE == 0:
                await asyncio.sleep(0)
        return events

    async def _of_stored_game(self, game: Row, stored: Sequence[Row]) -> list[FeedEvent]:
        game_id, app, card_set_hash, first, texts, latest, _ = game
        lacking = [version for _, _, version, _, status, _ in stored if status is None]
        try:
            setup = read_setup(first or "")
            stored_game(setup)
            card_set = await self._card_sets.by_hash(card_set_hash) if card_set_hash else None
            history = History(game_id, app, rules_for(setup, card_set), latest)
            earlier = await earlier_awaited(self._database, self._games.histories, history, lacking)
            return _worded(history.rules, texts, stored, earlier)
        except DAMAGE as error:
            raise damaged() from error


_status = itemgetter(4)  # in a row of `feed/events`


def _worded(
    rules: Rules[Any], texts: Mapping[str, str] | None, stored: Sequence[Row], earlier: Mapping[int, Awaited]
) -> list[FeedEvent]:
    names = [name_at(seat, texts or {}) for seat in range(rules.seats)]
    decode, events = codec_for(type(rules)).event.decode, []
    for position, game_id, version, body, status, seats in stored:
        event = seen_event(rules, decode(body), PUBLIC)
        then: Awaited = earlier.get(version, (status, seats))
        sentence = narrate(rules, event, names)
        events.append(FeedEvent(str(position), game_id, version, event.type, then[0], list(then[1]), sentence))
    return events
