"""Uploading, listing and fetching card sets."""

import asyncio
from typing import Annotated

from msgspec import Meta

from service.cardsets import library
from service.cardsets.read import MAX_FILE_BYTES, Naming, read_card_set
from service.cardsets.shape import SET_TYPES
from service.cardsets.write import MEDIA_TYPES, Format, write_card_set
from service.http.call import Call
from service.http.reply import Reply, answer, attachment
from service.http.route import AnyOf, route
from service.shapes import Body

TAG = "Card sets"
_FILES = (AnyOf(tuple(SET_TYPES.values())), "application/toml", "text/csv")


class UploadQuery(Naming):
    dry_run: bool = False


class CardSetsQuery(Body):
    game: str | None = None
    name: str | None = None
    after: Annotated[str, Meta(pattern=r"^[^@]+@[0-9]{1,7}$")] | None = None
    limit: Annotated[int, Meta(ge=1, le=200)] = 100


class FormatQuery(Body):
    format: Format | None = None


@route(
    "POST", "/v1/card-sets", TAG, {200: library.CardSetInfo, 201: library.CardSetInfo}, body=_FILES, query=UploadQuery
)
async def upload_card_set(call: Call) -> Reply:
    """Upload a card set

    The body is JSON, TOML or CSV, told apart by its content. `game`, `name` and `version` in the query count
    instead of the file's. The same set again changes nothing. A dry run checks all, stores nothing and answers 200.
    """
    app = call.caller.require_key("app", to="upload a card set")
    query = call.query(UploadQuery)
    async with call.runtime.workers.acquire():
        card_set = await asyncio.to_thread(read_card_set, await call.data(MAX_FILE_BYTES), query)
        request = None if query.dry_run else call.request(card_set.canonical())
        await library.publish(call.runtime.database, card_set, app, request, dry_run=query.dry_run)
    return answer(library.info(card_set), 200 if query.dry_run else 201)


@route("GET", "/v1/card-sets", TAG, {200: library.CardSetPage}, query=CardSetsQuery)
async def list_card_sets(call: Call) -> Reply:
    """List card sets

    By name, then version. Pass `next` as `after` for the following page.
    """
    call.caller.require_key("app", "referee", "analyst", to="list card sets")
    query = call.query(CardSetsQuery)
    database = call.runtime.database
    return answer(
        await library.list_card_sets(database, game=query.game, name=query.name, after=query.after, limit=query.limit)
    )


@route("GET", "/v1/card-sets/{card_set}", TAG, {200: _FILES}, query=FormatQuery)
async def get_card_set(call: Call) -> Reply:
    """Fetch a card set

    `card_set` is `name@version`, a name for its latest version, or a hash. `format` or `Accept` chooses JSON,
    TOML or CSV; each uploads again as the same set. A game's token can fetch that game's set.
    """
    accepted: list[Format] = [form for form in ("toml", "csv") if f"/{form}" in call.header(b"accept")]
    form = call.query(FormatQuery).format or (accepted[0] if accepted else "json")
    card_set = await library.find(call.runtime.database, call.runtime.card_sets, call.caller, call.path("card_set"))
    body = write_card_set(card_set, form)
    if form == "json":
        return Reply(200, body)
    return attachment(body, MEDIA_TYPES[form], f"{card_set.name}-{card_set.version}.{form}")  # a name is a slug


ROUTES = [upload_card_set, list_card_sets, get_card_set]
