"""The list of card sets, each set's cards in words, and bringing one's own."""

from typing import Annotated, Any

from litestar import Response, Router, get, post
from litestar.di import NamedDependency
from litestar.params import FromPath
from litestar.response import Template
from msgspec import Meta, Struct

from domain import strict_json
from domain.registry import GAMES
from projections.shipped_sets import starter_set
from service.cardsets import library
from service.cardsets.descriptions import describe_cards
from service.cardsets.read import MAX_FILE_BYTES, Naming, read_with_notes
from service.cardsets.store import CardSets
from service.cardsets.visibility import visible_sets
from service.cardsets.write import MEDIA_TYPES, Format, write_card_set
from service.http.guards import key_with_role
from service.http.requests import Query, StrictRequest
from service.http.responses import attachment
from service.problems import Problem
from service.store.database import Database
from service.web.actions import ask_to_confirm, done, is_confirmed
from service.web.guards import signed_in
from service.web.requests import MAX_FORM_OVERHEAD, Upload
from service.web.responses import render
from service.web.session import Session
from service.web.wording import plain
from service.workers import WorkerPool

PAGE = 100


class ListQuery(Struct):
    after: Annotated[str, Meta(pattern=r"^[^@]+@[0-9]{1,7}$")] | None = None


class FileQuery(Struct):
    format: Format = "csv"


@get("/")
async def card_sets_page(
    request: StrictRequest, params: Query[ListQuery], database: NamedDependency[Database]
) -> Template:
    visible = visible_sets(request.user)
    found = await library.list_card_sets(
        database, game=None, name=None, after=params.after, limit=PAGE, visible=visible
    )
    starters = [each for game in GAMES.values() if (each := starter_set(game))]
    return render("card_sets.html", found=found, starters=starters, may_upload=request.user.role in ("admin", "app"))


@post(
    "/",
    guards=[key_with_role("app", to="upload a card set")],
    request_max_body_size=MAX_FILE_BYTES + MAX_FORM_OVERHEAD,
)
async def upload_card_set(
    request: StrictRequest, upload: Upload, database: NamedDependency[Database], workers: NamedDependency[WorkerPool]
) -> Response[bytes]:
    app, confirmed = request.user.app, is_confirmed(upload.fields)
    assert app is not None  # the guard lets only keys in
    given = {name: text for name, text in upload.fields.items() if name in Naming.__struct_fields__}
    naming = strict_json.convert(given, Naming, strict=False)
    card_set, notes = await workers.run(app, read_with_notes, upload.file, naming)
    wanted = {"yes": True, "no": False}.get(upload.fields.get("private", ""))
    private = await library.publish(database, card_set, app, dry_run=not confirmed, private=wanted)
    if not confirmed:
        shown: dict[str, Any] = {"card_set": card_set, "described": describe_cards(card_set), "private": private}
        lines = [plain(note) for note in notes]
        return ask_to_confirm(upload.fields, "Add the card set", lines, template="card_set_preview.html", **shown)
    notice = f"{card_set.name}, version {card_set.version}, can now be chosen when you start a game."
    return done(request, notice, back_to=f"/card-sets/{card_set.name}@{card_set.version}")


@get("/{reference:str}")
async def card_set_page(
    request: StrictRequest,
    reference: FromPath[str],
    database: NamedDependency[Database],
    card_sets: NamedDependency[CardSets],
) -> Template:
    card_set = await library.find(database, card_sets, request.user, reference)
    return render(
        "card_set.html", card_set=card_set, described=describe_cards(card_set), formats=MEDIA_TYPES, back=None
    )


@get("/{reference:str}/file")
async def download_card_set(
    request: StrictRequest,
    reference: FromPath[str],
    params: Query[FileQuery],
    database: NamedDependency[Database],
    card_sets: NamedDependency[CardSets],
) -> Response[bytes]:
    found, form = await library.find(database, card_sets, request.user, reference), params.format
    return attachment(write_card_set(found, form), MEDIA_TYPES[form], f"{found.name}-{found.version}.{form}")


@get("/games/{id:str}/cards")
async def games_cards_page(session: Session) -> Template:
    card_set = session.rules.card_set
    if card_set is None:
        raise Problem(404, "card_set_not_found", f"{session.rules.title} is played with ordinary cards.")
    return render(
        "card_set.html", card_set=card_set, described=describe_cards(card_set), formats=(), back=session.url()
    )


_LIBRARY = Router(
    "/card-sets",
    route_handlers=[card_sets_page, upload_card_set, card_set_page, download_card_set],
    guards=[signed_in],
)
ROUTER = Router("/", route_handlers=[_LIBRARY, games_cards_page])
