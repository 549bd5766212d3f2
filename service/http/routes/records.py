"""Audit, export and import."""

import asyncio
from typing import Annotated

from litestar import Response, Router, get, post
from litestar.di import NamedDependency
from msgspec import Meta

from domain.record.format import MAX_RECORD_BYTES
from service.access.signing_keys import SigningKeys
from service.cardsets.store import CardSets
from service.files.workbook import ODS, XLSX
from service.games.cache.games import GameCache
from service.games.queries.audit import Audit, audit_game
from service.games.queries.receipts import read_brought_receipt
from service.games.queries.records import export_record
from service.http.guards import API_GUARDS, key_with_role
from service.http.requests import GameId, Query, StrictRequest
from service.http.responses import attachment
from service.http.routes.games import SeatQuery
from service.http.uploads import Uploads
from service.importing.bulk import BulkImporter, ImportedLines
from service.importing.lines import LinesQuery
from service.importing.one_game import Imported, import_file
from service.shapes import Body
from service.sheets.heading import Heading
from service.store.database import Database
from service.workers import WorkerPool

JSON_LINES = "application/x-ndjson"


class AuditQuery(Body):
    receipt: Annotated[str, Meta(pattern=r"^([0-9]+:[0-9a-fA-F]{64}|[A-Za-z0-9_-]+(\.[A-Za-z0-9_-]*){2})$")] | None = (
        None
    )


class RecordQuery(SeatQuery):
    signed: bool = False


@get("/games/{id:str}/audit")
async def audit(
    request: StrictRequest,
    game_id: GameId,
    params: Query[AuditQuery],
    database: NamedDependency[Database],
    card_sets: NamedDependency[CardSets],
    workers: NamedDependency[WorkerPool],
    signing_keys: NamedDependency[SigningKeys],
) -> Audit:
    """Audit a game

    Replays the rules, and checks the chain, the deal and the projections. `receipt` is `VERSION:HASH`, or a signed one.
    `ok` does not mean an unchanged result: `history` has each undo, correction and adjustment since the receipt.
    """
    receipts = [await read_brought_receipt(signing_keys, game_id, params.receipt)] if params.receipt else []
    return await audit_game(database, card_sets, workers, request.user, game_id, receipts)


@get("/games/{id:str}/record", opt={"produces": (JSON_LINES,)})
async def get_record(
    request: StrictRequest,
    game_id: GameId,
    params: Query[RecordQuery],
    database: NamedDependency[Database],
    games: NamedDependency[GameCache],
    workers: NamedDependency[WorkerPool],
    signing_keys: NamedDependency[SigningKeys],
) -> Response[bytes]:
    """Export a game's record

    JSON Lines, one event a line. While the game is in play it shows no more than the caller's view does.
    With `signed`, its first line holds a signed receipt for its last version.
    """
    keys = signing_keys if params.signed else None
    record = await export_record(database, games, workers, request.user, game_id, params.seat, signed_by=keys)
    return attachment(record, JSON_LINES, f"{game_id}.jsonl")


@post(
    "/records",
    guards=[key_with_role("app", "referee", to="import a game")],
    request_max_body_size=MAX_RECORD_BYTES,
    opt={"consumes": (JSON_LINES, "text/csv", XLSX, ODS)},
)
async def import_record(
    request: StrictRequest,
    params: Query[Heading],
    database: NamedDependency[Database],
    games: NamedDependency[GameCache],
    card_sets: NamedDependency[CardSets],
    workers: NamedDependency[WorkerPool],
    uploads: NamedDependency[Uploads],
) -> Imported:
    """Import a record or a score sheet

    Every move is checked, and the game is stored whole or not at all. The same file again makes no second game.
    A sheet is CSV, JSON Lines, .xlsx or .ods. The query gives what it does not say itself.
    """
    async with uploads.read(request) as file:
        # Hashing frees the interpreter's lock, so a thread is enough.
        key = await asyncio.to_thread(request.idempotency_key, request.scope["query_string"] + b"\n" + file)
        return await import_file(database, games, card_sets, workers, request.user, file, params, key)


@post(
    "/imports",
    status_code=200,
    guards=[key_with_role("app", "referee", to="import games")],
    request_max_body_size=MAX_RECORD_BYTES,
    opt={"consumes": (JSON_LINES,)},
)
async def import_games(
    request: StrictRequest,
    params: Query[LinesQuery],
    importer: NamedDependency[BulkImporter],
    uploads: NamedDependency[Uploads],
) -> ImportedLines:
    """Import many games

    JSON Lines, with a finished game on each: {game, players, moves: [{move, seat?, waiver?}], options?, card_set?,
    tags?, played_at?, scores?}. Every move is checked. Good lines are stored, and each other line gets its reason.
    A file that is sent again adds nothing, so one that was cut off can be sent again whole.
    """
    async with uploads.read(request) as file:
        return await importer.import_all(request.user, file, params)


ROUTER = Router(
    "/v1", route_handlers=[audit, get_record, import_record, import_games], guards=API_GUARDS, tags=["Records"]
)
