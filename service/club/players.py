"""An app's players: finding, renaming and merging them."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from datetime import datetime
from typing import Annotated, NamedTuple
from uuid import UUID

import msgspec
from msgspec import Meta, Struct

from domain.names import clean_name
from projections import sql
from service.access.callers import Caller, KeyRole
from service.access.player_callers import PlayerCallers
from service.club.doubles import likely_doubles
from service.problems import Problem, bad_field, forbidden
from service.shapes import Body, Name
from service.store.database import Connection, Database, rows
from service.store.search import containing
from service.workers import WorkerPool

NEIGHBOURS_EACH_WAY = 2_000


class OfApp(Body):
    app: Annotated[UUID, Meta(description="For an admin's key: whose players, if not the admins' own.")] | None = None


class PlayerFilter(OfApp):
    q: Name | None = None  # part of a name, or a whole id
    after: Annotated[str, Meta(max_length=4096)] | None = None
    limit: Annotated[int, Meta(ge=1, le=500)] = 50


class MergedPlayer(Struct):
    id: str
    name: str


class KnownPlayer(Struct):
    """`games` and `last_played_at` leave void games out. `similar` has the ids of likely doubles."""

    id: str
    name: str
    games: int
    last_played_at: datetime | None
    similar: list[str]
    merged: list[MergedPlayer]  # who were merged into this player


class PlayerPage(Struct):
    """In the order of their names."""

    players: list[KnownPlayer]
    next: str | None


class _Found(NamedTuple):
    key: str
    is_merged: bool
    survivor_key: str  # of the player whom they count for: their own, unless they are merged
    survivor_id: str


def chosen_app(caller: Caller, asked: UUID | None, *roles: KeyRole, to: str) -> str:
    own = caller.require_key(*roles, to=to)
    if asked is not None and str(asked) != own and caller.role not in ("admin", "analyst"):
        raise forbidden("This key works only on its own app.")
    return str(asked or own)


class Players:
    def __init__(self, database: Database, workers: WorkerPool, callers: PlayerCallers) -> None:
        self._database, self._workers, self._callers = database, workers, callers

    async def page(self, caller: Caller, wanted: PlayerFilter) -> PlayerPage:
        app = chosen_app(caller, wanted.app, "app", "referee", to="list players")
        name, player_id = _read_cursor(wanted.after) if wanted.after else (None, None)
        search = {"q": wanted.q and containing(wanted.q), "whole_id": wanted.q}
        place = {"app": app, "name": name, "id": player_id, "limit": wanted.limit + 1}
        keys = [key for (key,) in await self._database.rows("players/list", search | place)]
        players = await self._described(app, keys[: wanted.limit])
        return PlayerPage(players, _cursor(players[-1]) if players and len(keys) > wanted.limit else None)

    async def read(self, caller: Caller, player_id: str, of: OfApp) -> KnownPlayer:
        """A merged player's id gives the player whom they count for."""
        app, player = await self._readable(caller, player_id, of, "app", "referee", to="read a player")
        found = await self._one(app, player.survivor_key)
        if caller.player:
            found.similar = []  # they are other people
        return found

    async def to_export(self, caller: Caller, player_id: str, of: OfApp) -> tuple[str, str]:
        """The app, and its id for the person."""
        app, player = await self._readable(caller, player_id, of, "app", to="export a player's data")
        return app, player.survivor_id

    async def _readable(
        self, caller: Caller, player_id: str, of: OfApp, *roles: KeyRole, to: str
    ) -> tuple[str, _Found]:
        """A player's token reads that player alone, and is not told who else there is."""
        own = caller.player
        app = own.app if own else chosen_app(caller, of.app, *roles, to=to)
        async with self._database.connection() as connection:
            try:
                player = await _find(connection, app, player_id)
            except Problem:
                if own is None:
                    raise
            else:
                if own is None or (player.survivor_key == own.key and str(of.app or app) == app):
                    return app, player
        raise forbidden("A player's token reads only that player's own data.")

    async def rename(self, caller: Caller, player_id: str, name: str, of: OfApp) -> KnownPlayer:
        app = chosen_app(caller, of.app, "app", to="rename a player")
        if not (name := clean_name(name)):
            raise bad_field("name", "it has no visible letter")
        async with self._database.connection() as connection:
            player = await _find(connection, app, player_id)
            await rows(connection, "players/rename", {"player": player.survivor_key, "name": name})
        return await self._one(app, player.survivor_key)

    async def merge(self, caller: Caller, player_id: str, into_id: str, of: OfApp, *, dry_run: bool) -> KnownPlayer:
        """Gives the player who remains. Merging the same two again changes nothing."""
        app = chosen_app(caller, of.app, "app", to="merge players")
        async with self._database.connection() as connection, connection.transaction(force_rollback=dry_run):
            await connection.execute(sql.read("log/take_append_lock"))  # no game can seat the two meanwhile
            player, into = await _find(connection, app, player_id), await _find(connection, app, into_id)
            if player.key in (into.key, into.survivor_key):
                raise Problem(422, "same_player", "These two are already one player.")
            if player.survivor_key != into.survivor_key:
                await _check_can_merge(connection, app, player, into)
                await _set_merge(connection, player.key, into.survivor_key)
            described = await _describe(connection, [into.survivor_key])
        self._callers.forget()  # a trigger has revoked the merged player's tokens
        return (await self._with_similar(app, described))[0]

    async def unmerge(self, caller: Caller, player_id: str, of: OfApp) -> KnownPlayer:
        """Gives the player, with the games that were entered under their id."""
        app = chosen_app(caller, of.app, "app", to="take a merge back")
        async with self._database.connection() as connection, connection.transaction():
            await connection.execute(sql.read("log/take_append_lock"))
            player = await _find(connection, app, player_id)
            if not player.is_merged:
                raise Problem(422, "not_merged", "This player is not merged into another.")
            await _set_merge(connection, player.key, None)
        self._callers.forget()
        return await self._one(app, player.key)

    async def _one(self, app: str, key: str) -> KnownPlayer:
        found = await self._described(app, [key])
        if not found:
            raise _no_such_player("")
        return found[0]

    async def _described(self, app: str, keys: list[str]) -> list[KnownPlayer]:
        async with self._database.connection() as connection:
            players = await _describe(connection, keys)
        return await self._with_similar(app, players) if players else []

    async def _with_similar(self, app: str, players: list[KnownPlayer]) -> list[KnownPlayer]:
        near = {"app": app, "names": [player.name for player in players], "each_way": NEIGHBOURS_EACH_WAY}
        among = await self._database.rows("players/neighbours", near)
        alike = await self._workers.run(app, likely_doubles, [(each.id, each.name) for each in players], sorted(among))
        pairs = [(one, other) for one, others in alike.items() for other in others]
        asked = {"app": app, "ones": [one for one, _ in pairs], "others": [other for _, other in pairs]}
        met = {(one, other) for one, other, _ in await self._database.rows("players/shared_games", asked)}
        for player in players:
            player.similar = [other for other in alike[player.id] if (player.id, other) not in met]
        return players


async def _describe(connection: Connection, keys: list[str]) -> list[KnownPlayer]:
    return [
        KnownPlayer(player_id, name, games, last, [], [MergedPlayer(*each) for each in merged])
        for player_id, name, games, last, merged in await rows(connection, "players/describe", {"players": keys})
    ]


async def _find(connection: Connection, app: str, player_id: str) -> _Found:
    for spelling in dict.fromkeys((player_id, clean_name(player_id))):
        if found := await rows(connection, "players/find", {"app": app, "player": spelling}):
            return _Found(*found[0])
    raise _no_such_player(f" {player_id[:40]!r}")


def _no_such_player(which: str) -> Problem:
    return Problem(404, "player_not_found", f"This app has no such player{which}.")


async def _check_can_merge(connection: Connection, app: str, player: _Found, into: _Found) -> None:
    if player.is_merged:
        detail = f"This player is already merged into {player.survivor_id!r}. Take that merge back first."
        raise Problem(422, "already_merged", detail)
    pair = {"app": app, "ones": [player.survivor_id], "others": [into.survivor_id]}
    if shared := await rows(connection, "players/shared_games", pair):
        raise Problem(422, "same_game", f"These two sat at one table, in game {shared[0][2]}, so they are two people.")


async def _set_merge(connection: Connection, key: str, into: str | None) -> None:
    await rows(connection, "players/merge", {"player": key, "into": into})
    await rows(connection, "players/reseat", {"player": key})


def _cursor(last: KnownPlayer) -> str:
    return urlsafe_b64encode(msgspec.json.encode([last.name, last.id])).decode().rstrip("=")


def _read_cursor(after: str) -> tuple[str, str]:
    try:
        name, player_id = msgspec.json.decode(urlsafe_b64decode(after + "=="), type=tuple[str, str])
        if "\0" not in name + player_id:
            return name, player_id
    except (ValueError, msgspec.DecodeError):
        pass
    raise bad_field("after", "it must be the `next` of the page before")
