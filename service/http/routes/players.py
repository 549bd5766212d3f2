"""Finding, renaming, merging and erasing players."""

from uuid import UUID

from litestar import Router, delete, get, patch, post
from litestar.di import NamedDependency
from litestar.params import JSONBody
from litestar.response import Stream
from msgspec import Struct

from service.access.authenticator import Authenticator
from service.analytics.analytics import Analytics
from service.club.personal_data import PersonalData
from service.club.players import KnownPlayer, OfApp, PlayerFilter, PlayerPage, Players
from service.games.commands.erasure import ErasurePreview, erase_player, preview_erasure
from service.games.commands.runner import CommandRunner
from service.http.guards import API_GUARDS
from service.http.requests import PlayerId, Query, StrictRequest
from service.http.responses import Started, attachment_header, streamed_file
from service.shapes import Body, Name
from service.store.database import Database

ZIP = "application/zip"


class NewName(Body):
    name: Name


class MergeBody(Body):
    """`into` is the id of the player who remains."""

    into: Name


class MergeQuery(OfApp):
    dry_run: bool = False


class EraseQuery(OfApp):
    dry_run: bool = False
    after: UUID | None = None


class Erased(Struct, omit_defaults=True):
    games: int
    lake_purged: bool  # false while this server's Parquet files wait to be rewritten, and in a versioned S3 bucket
    would_erase: ErasurePreview | None = None  # only in a dry run


@get("/")
async def list_players(
    request: StrictRequest, params: Query[PlayerFilter], players: NamedDependency[Players]
) -> PlayerPage:
    """List players

    By name. `q` is part of a name, in any letter case, or a whole id. `after` is the `next` of the page before.
    """
    return await players.page(request.user, params)


@get("/{player:str}")
async def get_player(
    request: StrictRequest, player_id: PlayerId, params: Query[OfApp], players: NamedDependency[Players]
) -> KnownPlayer:
    """Read a player

    A merged player's id gives the player whom they were merged into. A player's token reads their own.
    """
    return await players.read(request.user, player_id, params)


@get("/{player:str}/export", opt={"produces": (ZIP,)})
async def export_player(
    request: StrictRequest,
    player_id: PlayerId,
    params: Query[OfApp],
    players: NamedDependency[Players],
    personal_data: NamedDependency[PersonalData],
) -> Stream:
    """Export all that is held on a player

    A zip of their profile and their games, with nothing of others that they may not see. Their own token may ask.
    """
    app, person = await players.to_export(request.user, player_id, params)
    chunks = await Started.start(personal_data.export(request.auth, app, person))
    return streamed_file(chunks, ZIP, attachment_header("player.zip"))


@patch("/{player:str}")
async def rename_player(
    request: StrictRequest,
    player_id: PlayerId,
    data: JSONBody[NewName],
    params: Query[OfApp],
    players: NamedDependency[Players],
) -> KnownPlayer:
    """Rename a player

    Players, statistics and standings show the new name. A game keeps the name that it was played under.
    """
    return await players.rename(request.user, player_id, data.name, params)


@post("/{player:str}/merge", status_code=200)
async def merge_player(
    request: StrictRequest,
    player_id: PlayerId,
    data: JSONBody[MergeBody],
    params: Query[MergeQuery],
    players: NamedDependency[Players],
) -> KnownPlayer:
    """Merge a player into another

    Their games, past and future, count for the other, and their own tokens are revoked. No record changes.
    Two players who ever sat at one table are refused with `same_game`.
    """
    return await players.merge(request.user, player_id, data.into, params, dry_run=params.dry_run)


@delete("/{player:str}/merge", status_code=200)
async def unmerge_player(
    request: StrictRequest, player_id: PlayerId, params: Query[OfApp], players: NamedDependency[Players]
) -> KnownPlayer:
    """Take a merge back

    The player gets back every game that was entered under their id.
    """
    return await players.unmerge(request.user, player_id, params)


@delete("/{player:str}", status_code=200, tags=["Administration"])
async def delete_player(
    request: StrictRequest,
    player_id: PlayerId,
    params: Query[EraseQuery],
    database: NamedDependency[Database],
    commands: NamedDependency[CommandRunner],
    analytics: NamedDependency[Analytics],
    authenticator: NamedDependency[Authenticator],
) -> Erased:
    """Erase a player

    Deletes their names, their app's id for them, the texts that they wrote, and the texts and tags
    in their games that mention them. Every game still verifies. An admin names the `app`.
    Players who were merged with them are erased too.
    It cannot be undone: `dry_run` changes nothing, and lists what would go.
    """
    app = str(params.app) if params.app else None
    if params.dry_run:
        after = str(params.after) if params.after else None
        games, preview = await preview_erasure(database, request.user, player_id, app, after)
        return Erased(games, False, preview)
    games = await erase_player(database, commands, request.user, player_id, app)
    authenticator.players.forget()  # their tokens have gone with them
    return Erased(games, await analytics.purged())


ROUTER = Router(
    "/v1/players",
    route_handlers=[
        list_players,
        get_player,
        export_player,
        rename_player,
        merge_player,
        unmerge_player,
        delete_player,
    ],
    guards=API_GUARDS,
    tags=["Players and standings"],
)
