"""Uploading, listing and fetching card sets."""

import asyncio
from typing import Annotated

from litestar import MediaType, Response, Router, get, post
from litestar.di import NamedDependency
from litestar.params import FromPath
from msgspec import Meta

from service.cardsets import library
from service.cardsets.descriptions import CardDescriptions, describe_cards
from service.cardsets.read import MAX_FILE_BYTES, Naming, read_with_notes
from service.cardsets.shape import SET_TYPES
from service.cardsets.store import CardSets
from service.cardsets.visibility import visible_sets
from service.cardsets.write import MEDIA_TYPES, Format, write_card_set
from service.files.workbook import ODS, XLSX
from service.http.guards import API_GUARDS, key_with_role
from service.http.operations import AnyOf
from service.http.requests import Query, StrictRequest
from service.http.responses import attachment
from service.http.uploads import Uploads
from service.shapes import Body
from service.store.database import Database
from service.workers import WorkerPool

_FILES = (AnyOf(tuple(SET_TYPES.values())), "application/toml", "text/csv", XLSX)


class UploadQuery(Naming):
    dry_run: bool = False
    private: bool | None = None


class CardSetsQuery(Body):
    game: str | None = None
    name: str | None = None
    after: Annotated[str, Meta(pattern=r"^[^@]+@[0-9]{1,7}$")] | None = None
    limit: Annotated[int, Meta(ge=1, le=200)] = 100


class FormatQuery(Body):
    format: Format | None = None


@post(
    "/",
    guards=[key_with_role("app", to="upload a card set")],
    request_max_body_size=MAX_FILE_BYTES,
    opt={"consumes": (*_FILES, ODS), "statuses": [200]},
)
async def upload_card_set(
    request: StrictRequest,
    params: Query[UploadQuery],
    database: NamedDependency[Database],
    workers: NamedDependency[WorkerPool],
    uploads: NamedDependency[Uploads],
) -> Response[library.CardSetInfo]:
    """Upload a card set

    The body is JSON, TOML, CSV, .xlsx or .ods, told by its content. `game`, `name` and `version` in the query count
    instead of the file's. The same set again changes nothing. A dry run checks all, stores nothing and answers 200.
    `private=true` hides the set and its games from other apps and from analysts, until an upload says `private=false`.
    """
    assert request.user.app is not None  # the guard lets only keys in
    async with uploads.read(request) as file:
        card_set, notes = await workers.run(request.user.app, read_with_notes, file, params)
    privacy = b"" if params.private is None else b"private=%d" % params.private
    key = None if params.dry_run else request.idempotency_key(card_set.canonical() + privacy)
    private = await library.publish(
        database, card_set, request.user.app, key, dry_run=params.dry_run, private=params.private
    )
    return Response(library.info(card_set, notes, private=private), status_code=200 if params.dry_run else 201)


@get("/", guards=[key_with_role("app", "referee", "analyst", to="list card sets")])
async def list_card_sets(
    request: StrictRequest, params: Query[CardSetsQuery], database: NamedDependency[Database]
) -> library.CardSetPage:
    """List card sets

    By name, then version. Pass `next` as `after` for the following page.
    """
    return await library.list_card_sets(
        database,
        game=params.game,
        name=params.name,
        after=params.after,
        limit=params.limit,
        visible=visible_sets(request.user),
    )


@get("/{card_set:str}", opt={"produces": _FILES})
async def get_card_set(
    request: StrictRequest,
    card_set: FromPath[str],
    params: Query[FormatQuery],
    database: NamedDependency[Database],
    card_sets: NamedDependency[CardSets],
) -> Response[bytes]:
    """Fetch a card set

    `card_set` is `name@version`, a name for its latest version, or a hash. `format` or `Accept` chooses JSON,
    TOML, CSV or .xlsx; each uploads again as the same set. A game's token can fetch that game's set.
    """
    offers: dict[Format, str] = {"toml": "/toml", "csv": "/csv", "xlsx": XLSX}
    accepted = [form for form, offer in offers.items() if offer in request.headers.get("accept", "")]
    form = params.format or (accepted[0] if accepted else "json")
    found = await library.find(database, card_sets, request.user, card_set)
    body = await asyncio.to_thread(write_card_set, found, form)
    if form == "json":
        return Response(body, media_type=MediaType.JSON)
    return attachment(body, MEDIA_TYPES[form], f"{found.name}-{found.version}.{form}")  # a name is a slug


@get("/{card_set:str}/descriptions")
async def describe_card_set(
    request: StrictRequest,
    card_set: FromPath[str],
    database: NamedDependency[Database],
    card_sets: NamedDependency[CardSets],
) -> CardDescriptions:
    """Get a set's cards in words

    They are made from each card's data, so a set with no `text` has them too. The console shows the same words.
    """
    found = await library.find(database, card_sets, request.user, card_set)
    return CardDescriptions(await asyncio.to_thread(describe_cards, found))


ROUTER = Router(
    "/v1/card-sets",
    route_handlers=[upload_card_set, list_card_sets, get_card_set, describe_card_set],
    guards=API_GUARDS,
    tags=["Card sets"],
)
