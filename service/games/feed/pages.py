"""Reading the feed. It loads no game into the cache, and words each event as a spectator sees it during play."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC
from operator import itemgetter
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from domain.match.awaited import Awaited
from domain.match.events import codec_for, read_setup
from domain.match.results import ResultView
from domain.match.rules import Rules
from domain.opening import NOT_INSTALLED, rules_for, stored_game
from domain.refusal import Refusal
from service.access.callers import Caller
from service.cardsets.store import CardSets
from service.games.cache.games import GameCache
from service.games.cache.history import DAMAGE, History, damaged
from service.games.feed.gaps import check_cursor
from service.games.feed.shapes import FeedChange, FeedEvent, FeedPage, GameSummary, position_of
from service.games.feed.wording import RecentEvents, feed_event, has_summary
from service.games.game import name_at, player_at
from service.games.queries.awaited import earlier_awaited, read_progress
from service.problems import Problem, bad_field
from service.store.database import Database, Row

MAX_PAGE = 1_000
NOW = "now"
_GAMES_AT_ONCE = 100  # so that a page leaves the event loop to moves now and then, and still keeps up with them

Cursor = Annotated[str, Meta(pattern=r"^([0-9]{1,18}|now)$(?!\n)")]


class Audience(Struct, frozen=True):
    """Whose feed: one player's, one app's, or with neither an admin's, which has every app's games."""

    app: str | None
    player: str | None = None
    with_changes: bool = False


def audience_of(caller: Caller, *, with_changes: bool = False) -> Audience:
    if caller.player is not None:
        return Audience(caller.player.app, caller.player.key, with_changes)
    app = caller.require_key("app", "referee", to="follow the feed, unless it is a player's token")
    return Audience(None if caller.role == "admin" else app, None, with_changes)


class Feed:
    """A cursor is a position in the log. Those are handed out in the order of commits, so a reader can skip none."""

    def __init__(self, database: Database, card_sets: CardSets, games: GameCache, recent: RecentEvents) -> None:
        self._database, self._card_sets, self._games, self._recent = database, card_sets, games, recent

    async def page(self, audience: Audience, after: str, limit: int) -> FeedPage:
        """Raises `CursorLost`."""
        changes: list[FeedChange] | None = [] if audience.with_changes else None
        if after == NOW:
            return FeedPage([], str(await self.last_position()), changes)
        whose = "of_player" if audience.player else "of_app" if audience.app else "of_all"
        wanted = {"app": audience.app, "player": audience.player, "after": int(after), "limit": limit}
        head = await self.last_position() if audience.with_changes else None
        positions = on_page = [position for (position,) in await self._database.rows(f"feed/{whose}", wanted)]
        if head is not None:  # the two reads are of different moments, and only up to `head` are both whole
            changed = [position for (position,) in await self._database.rows(f"feed/changes_{whose}", wanted)]
            on_page = sorted(position for position in (*positions, *changed) if position <= head)[:limit]
            positions, changes = list({*positions} & {*on_page}), await self._changes(list({*changed} & {*on_page}))
        events = await self.events(positions)
        if not await check_cursor(self._database, int(after)):  # last, in case the failover came during the read
            raise bad_field("after", "it is past the end of the log, so it is another server's")
        page = FeedPage(events, after, changes)
        page.next = str(max(map(position_of, (*events[-1:], *(changes or ())[-1:])), default=after))
        return page

    async def last_position(self) -> int:
        [(position,)] = await self._database.rows("feed/last_position")
        return int(position)

    async def _changes(self, positions: list[int]) -> list[FeedChange]:
        found = await self._database.rows("feed/changes", {"positions": positions}) if positions else []
        return [msgspec.json.decode(change, type=FeedChange) for (change,) in found]

    async def events(self, positions: Sequence[int]) -> list[FeedEvent]:
        wanted = {"positions": ",".join(map(str, positions))}
        return await self.events_by_key(await self._database.rows("feed/keys", wanted) if positions else [])

    async def events_by_key(self, keys: Sequence[Row]) -> list[FeedEvent]:
        """`keys` are rows like those of `feed/keys`, just read."""
        summarised: list[FeedEvent] = []
        events, missing = self._recent.find(keys, summarised)
        if missing:
            events += await self._read(missing, summarised)
        await self._add_summaries(summarised)
        return sorted(events, key=position_of)

    async def _read(self, positions: Sequence[int], summarised: list[FeedEvent]) -> list[FeedEvent]:
        by_game: dict[str, list[Row]] = {}
        for row in await self._database.rows("feed/events", {"positions": ",".join(map(str, positions))}):
            by_game.setdefault(row[1], []).append(row)
        events = await self._of_games_in_memory(by_game, summarised)
        others = await self._database.rows("feed/games", {"games": list(by_game)}) if by_game else []
        for number, game in enumerate(others, 1):
            try:
                events += await self._of_stored_game(game, by_game[game[0]], summarised)
            except (Problem, Refusal) as problem:
                if problem.code not in ("log_damaged", NOT_INSTALLED):
                    raise
                # One unreadable game must not hold up the feed of all the others.
                events += _unreadable(game, by_game[game[0]], problem.detail)
            if number % _GAMES_AT_ONCE == 0:
                await asyncio.sleep(0)
        return events

    async def _add_summaries(self, events: list[FeedEvent]) -> None:
        if not events:
            return
        summaries, games = {}, ",".join({event.game_id for event in events})
        for game_id, texts, bots, seats, result, *row in await self._database.rows("feed/summaries", {"games": games}):
            players = [player_at(seat, texts or {}, bots[seat] if bots else None) for seat in range(seats)]
            row += players, result and msgspec.json.decode(result, type=ResultView)
            summaries[game_id] = GameSummary(*row)
        for event in events:
            event.summary = summaries.get(event.game_id)

    async def _of_games_in_memory(self, by_game: dict[str, list[Row]], summarised: list[FeedEvent]) -> list[FeedEvent]:
        """The short way. It removes the games that it has worded."""
        known = {
            game_id: rules
            for game_id, stored in by_game.items()
            if (rules := self._games.rules_of(game_id)) and all(map(_progress, stored))
        }
        events: list[FeedEvent] = []
        named = await self._database.rows("feed/names", {"games": ",".join(known)}) if known else []
        for number, (game_id, texts) in enumerate(named, 1):
            with suppress(*DAMAGE):
                events += _worded(known[game_id], texts, by_game[game_id], {}, summarised)
                del by_game[game_id]
            if number % _GAMES_AT_ONCE == 0:
                await asyncio.sleep(0)
        return events

    async def _of_stored_game(self, game: Row, stored: Sequence[Row], summarised: list[FeedEvent]) -> list[FeedEvent]:
        game_id, app, card_set_hash, first, texts, latest, *_ = game
        lacking = [version for _, _, version, *_, progress in stored if progress is None]
        try:
            setup = read_setup(first or "")
            stored_game(setup)
            card_set = await self._card_sets.by_hash(card_set_hash) if card_set_hash else None
            history = History(game_id, app, rules_for(setup, card_set), latest)
            earlier = await earlier_awaited(self._database, self._games.histories, history, lacking)
            return _worded(history.rules, texts, stored, earlier, summarised)
        except DAMAGE as error:
            raise damaged() from error


_progress = itemgetter(6)  # in a row of `feed/events`


def _worded(
    rules: Rules[Any],
    texts: Mapping[str, str] | None,
    stored: Sequence[Row],
    earlier: Mapping[int, Awaited],
    summarised: list[FeedEvent],
) -> list[FeedEvent]:
    """Those that need a summary are added to `summarised` too."""
    names = [name_at(seat, texts or {}) for seat in range(rules.seats)]
    decode, events = codec_for(type(rules)).event.decode, []
    for position, _, version, body, status, seats, progress in stored:
        event, then = decode(body), earlier.get(version) or (status, seats, read_progress(progress))
        events.append(feed_event(rules, names, str(position), event, then))
        if has_summary(event, then[0]):
            summarised.append(events[-1])
    return events


def _unreadable(game: Row, stored: Sequence[Row], why: str) -> list[FeedEvent]:
    """They are dated by the game's creation, and have its latest status and scores."""
    status, kind, listed, created_at = game[-4:]
    scores = tuple(listed)
    at = created_at.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    return [
        FeedEvent(str(position), game_id, version, "unreadable", status, (), why, at, kind, (), None, scores, False)
        for position, game_id, version, *_ in stored
    ]
