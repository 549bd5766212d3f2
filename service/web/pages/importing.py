"""Bringing in a score sheet or a record, and an empty sheet to start from."""

from typing import Any

import msgspec
from litestar import Response, Router, get, post
from litestar.di import NamedDependency
from litestar.params import FromPath
from litestar.response import Template

from domain import strict_json
from domain.opening import game_named
from service.cardsets.store import CardSets
from service.club.players import Players
from service.club.recent import recent_tags
from service.club.tags import with_tidy_tags
from service.games.cache.games import GameCache
from service.http.guards import key_with_role
from service.http.requests import StrictRequest
from service.http.responses import attachment
from service.importing.one_game import check_file, import_file
from service.importing.sheets import CheckedFile
from service.problems import Problem
from service.sheets.empty import empty_sheet
from service.sheets.heading import ConsoleHeading, Heading
from service.store.database import Database
from service.store.idempotency import idempotency_key
from service.web import namesakes
from service.web.actions import ask_to_confirm, is_confirmed
from service.web.guards import signed_in
from service.web.requests import Fields, Upload
from service.web.responses import render
from service.workers import WorkerPool

MAX_BYTES = 8 * 2**20  # a form is held whole, outside the API's bound on uploads; the API takes larger files


@get("/")
async def import_page(request: StrictRequest, database: NamedDependency[Database]) -> Template:
    return render("import.html", imported=None, tags=await recent_tags(database, _app(request)))


def _app(request: StrictRequest) -> str:
    return request.user.require_key("app", "referee", to="import a game")


@post("/", request_max_body_size=MAX_BYTES)
async def import_game(
    request: StrictRequest,
    upload: Upload,
    database: NamedDependency[Database],
    games: NamedDependency[GameCache],
    card_sets: NamedDependency[CardSets],
    workers: NamedDependency[WorkerPool],
    players: NamedDependency[Players],
) -> Template:
    fields = await with_tidy_tags(database, _app(request), upload.fields)
    given = {name: text for name, text in fields.items() if name in Heading.__struct_fields__}
    # An unfinished sheet would make a new game each time, so the same file from the same page counts once.
    content = msgspec.json.encode(upload.fields, order="sorted") + upload.file
    key = idempotency_key(request.user.proof, "/import", content, b"")
    heading = strict_json.convert(given | {"which": namesakes.chosen(upload.fields)}, ConsoleHeading, strict=False)
    try:
        if not is_confirmed(upload.fields):
            return _preview(
                upload.fields, await check_file(database, card_sets, workers, request.user, upload.file, heading)
            )
        imported = await import_file(database, games, card_sets, workers, request.user, upload.file, heading, key)
    except Problem as problem:
        return await namesakes.ask_which(problem, upload.fields, players, request.user)
    async with games.fresh(request.user, imported.id) as game:
        return render("import.html", imported=imported, names=game.names, title=game.match.rules.title, tags=[])


def _preview(form: Fields, checked: CheckedFile) -> Template:
    game = checked.draft.game
    lines = ["A game with the same cards and moves is here already."] if checked.duplicate_of else []
    shown: dict[str, Any] = {"match": game.match, "names": game.names, "report": checked.report}
    return ask_to_confirm(form, "Import the game", lines, template="import_preview.html", **shown)


@get("/{game:str}")
async def download_empty_sheet(game: FromPath[str]) -> Response[bytes]:
    rules = game_named(game)
    return attachment(empty_sheet(rules), "text/csv", f"{rules.name}-sheet.csv")


ROUTER = Router(
    "/import",
    route_handlers=[import_page, import_game, download_empty_sheet],
    guards=[signed_in, key_with_role("app", "referee", to="import a game")],
)
