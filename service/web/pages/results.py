"""Entering results alone: one by a form. `result_files.py` takes a file of them."""

from typing import Annotated, Any

import msgspec
from litestar import Response, Router, get, post
from litestar.di import NamedDependency
from litestar.response import Template
from msgspec import Meta, Struct

from domain import strict_json
from domain.match.rules import Rules
from domain.opening import game_named
from domain.registry import GAMES
from domain.titles import TITLE_KINDS, kind_of_title
from service.cardsets.library import list_card_sets
from service.cardsets.visibility import visible_sets
from service.club.players import Players
from service.club.recent import recent_names, recent_tags
from service.club.results.entry import ResultEntry
from service.club.results.shapes import EnteredResults, NewResult, ResultsQuery
from service.club.tags import with_tidy_tags
from service.club.titles import NewTitle, Titles, app_titles, put_title
from service.http.guards import key_with_role
from service.http.requests import Query, StrictRequest
from service.problems import Problem, bad_field
from service.store.database import Database
from service.store.idempotency import idempotency_key
from service.web import namesakes
from service.web.actions import done
from service.web.guards import signed_in
from service.web.pages.result_files import enter_file
from service.web.requests import Fields, Form
from service.web.responses import link, render
from service.web.result_forms import MAX_ROWS, new_result_fields

ROWS_OF_TITLE = 6  # until more are asked for


class LastEntry(Struct):
    """What a night's results have in common, so that it is typed once."""

    game: str | None = None
    tags: str | None = None
    played_at: str | None = None
    card_set: str | None = None
    rows: Annotated[int, Meta(ge=1, le=MAX_ROWS)] | None = None


@get("/")
async def results_page(
    request: StrictRequest, params: Query[LastEntry], database: NamedDependency[Database]
) -> Template:
    app = request.user.require_key("app", "referee", to="enter results")
    titles, name = await app_titles(database, app), params.game or next(iter(GAMES))
    title, game = titles.get(name), _game_or_title(titles, name)
    sets = await list_card_sets(database, game=game.name, visible=visible_sets(request.user))
    return render(
        "results.html",
        game=game,
        title=title,
        titles=sorted(titles.all(), key=lambda each: each.title.casefold()),
        rows=min(params.rows or (ROWS_OF_TITLE if title else MAX_ROWS), game.max_seats),
        card_sets=[(f"{each.name}@{each.version}", f"{each.name}, version {each.version}") for each in sets.card_sets],
        last=params,
        names=await recent_names(database, app),
        tags=await recent_tags(database, app),
    )


@post("/")
async def enter_result(
    request: StrictRequest,
    form: Form,
    results: NamedDependency[ResultEntry],
    players: NamedDependency[Players],
    database: NamedDependency[Database],
) -> Response[bytes]:
    if "nonce" not in form:
        raise bad_field("nonce", "it is missing; open the form again")
    app = request.user.require_key("app", "referee", to="enter results")
    titles, form = await app_titles(database, app), await with_tidy_tags(database, app, form)
    name = form.get("game", "")
    cooperative = _game_or_title(titles, name).cooperative
    result = strict_json.convert({"game": name} | new_result_fields(form, cooperative=cooperative), NewResult)
    # Two games can come out alike, so it is the page that makes a second send a repeat.
    content = msgspec.json.encode(form, order="sorted")
    key = idempotency_key(request.user.proof, "/results", content, b"")
    try:
        entered = await results.enter_one(request.user, result, _query(form), key)
    except Problem as problem:
        return await namesakes.ask_which(problem, form, players, request.user)
    [stored] = entered.results
    winners = " and ".join(stored.players[seat].name for seat in stored.winners)
    won = f"{winners} has a bye" if result.bye else f"{winners} won"
    outcome = won if winners else "the team lost" if cooperative else "nobody won"
    return done(request, f"Entered: {outcome}.{_new_players(entered)}", back_to=_next_entry(form))


def _game_or_title(titles: Titles, name: str) -> type[Rules[Any]]:
    title = titles.get(name)
    return TITLE_KINDS[kind_of_title(title.wins)] if title else game_named(name)


@post("/title")
async def name_title(request: StrictRequest, form: Form, database: NamedDependency[Database]) -> Response[bytes]:
    """With `name`, it changes that title."""
    wanted = strict_json.convert({what: form[what] for what in ("title", "wins") if what in form}, NewTitle)
    titles = await app_titles(database, request.user.require_key("app", "referee", to="name a title"))
    title, is_new = await put_title(database, request.user, form.get("name") or titles.name_for(wanted.title), wanted)
    notice = f"{title.title} is now one of your titles." if is_new else f"{title.title} is changed."
    return done(request, notice, back_to=link("/results", {"game": title.name}))


def _query(form: Fields) -> ResultsQuery:
    given = {name: text for name, text in form.items() if name in ResultsQuery.__struct_fields__}
    query: ResultsQuery = strict_json.convert(given | {"which": namesakes.chosen(form)}, ResultsQuery)
    return query


def _next_entry(form: Fields) -> str:
    return link("/results", {name: form.get(name) for name in LastEntry.__struct_fields__})


def _new_players(entered: EnteredResults) -> str:
    return f" New here: {', '.join(entered.new_players)}." if entered.new_players else ""


ROUTER = Router(
    "/results",
    route_handlers=[results_page, enter_result, name_title, enter_file],
    guards=[signed_in, key_with_role("app", "referee", to="enter results")],
)
