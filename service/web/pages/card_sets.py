"""The list of card sets, each set's cards in words, and bringing one's own."""

from typing import Annotated, Any

from litestar import Response, Router, get, post
from litestar.di import NamedDependency
from litestar.params import FromPath
from litestar.response import Template
from msgspec import Meta, Struct

from domain import strict_json
from domain.cardsets.base import CardSet
from domain.opening import game_named
from domain.registry import GAMES
from projections.shipped_sets import shipped_sets, starter_set
from service.access.callers import Caller
from service.cardsets import library
from service.cardsets.changes import compare_with, without_texts
from service.cardsets.descriptions import describe_cards
from service.cardsets.read import MAX_FILE_BYTES, Naming, read_with_notes
from service.cardsets.store import CardSets
from service.cardsets.visibility import visible_sets
from service.cardsets.write import MEDIA_TYPES, Format, write_card_set
from service.http.guards import key_with_role
from service.http.requests import Query, StrictRequest
from service.http.responses import attachment
from service.problems import Problem, bad_field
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
    found = await library.list_card_sets(database, after=params.after, limit=PAGE, visible=visible_sets(request.user))
    starters = [each for game in GAMES.values() if (each := starter_set(game))]
    return render("card_sets.html", found=found, starters=starters, may_upload=request.user.role in ("admin", "app"))


@post(
    "/",
    guards=[key_with_role("app", to="upload a card set")],
    request_max_body_size=MAX_FILE_BYTES + MAX_FORM_OVERHEAD,
)
async def upload_card_set(
    request: StrictRequest,
    upload: Upload,
    database: NamedDependency[Database],
    workers: NamedDependency[WorkerPool],
    card_sets: NamedDependency[CardSets],
) -> Response[bytes]:
    app, confirmed = request.user.app, is_confirmed(upload.fields)
    assert app is not None  # the guard lets only keys in
    given = {name: text for name, text in upload.fields.items() if name in Naming.__struct_fields__}
    naming = strict_json.convert(given, Naming, strict=False)
    card_set, notes = await workers.run(app, read_with_notes, upload.file, naming)
    shipped = shipped_sets(game_named(card_set.game))
    if card_set not in shipped and card_set.name in (each.name for each in shipped):
        raise bad_field("name", f"{card_set.name} is the template's own name; give your set a name of its own")
    bases = [*await _latest_version(database, card_sets, request.user, card_set), *reversed(shipped)]
    changes, outdated = await workers.run(app, compare_with, card_set, bases)
    if upload.fields.get("texts") != "keep":
        card_set = without_texts(card_set, outdated)
    wanted = {"yes": True, "no": False}.get(upload.fields.get("private", ""))
    private = await library.publish(database, card_set, app, dry_run=not confirmed, private=wanted)
    if not confirmed:
        shown: dict[str, Any] = {"card_set": card_set, "described": describe_cards(card_set), "private": private}
        shown |= {"changes": changes, "outdated": outdated}
        lines = [plain(note) for note in notes]
        return ask_to_confirm(upload.fields, "Add the card set", lines, template="card_set_preview.html", **shown)
    notice = f"{card_set.name}, version {card_set.version}, can now be chosen when you start a game."
    return done(request, notice, back_to=f"/card-sets/{card_set.name}@{card_set.version}")


async def _latest_version(database: Database, card_sets: CardSets, caller: Caller, card_set: CardSet) -> list[CardSet]:
    try:
        found = await library.find(database, card_sets, caller, card_set.name)
    except Problem as problem:
        if problem.status != 404:
            raise
        return []
    return [found] if found.game == card_set.game else []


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
