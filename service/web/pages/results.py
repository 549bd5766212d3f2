"""Entering results alone: one by a form, or a file of them after a preview."""

from typing import Any

import msgspec
from litestar import Response, Router, get, post
from litestar.di import NamedDependency
from litestar.response import Template
from msgspec import Struct

from domain import strict_json
from domain.match.narration import counted
from domain.match.rules import Rules
from domain.opening import game_named
from domain.registry import GAMES
from service.club.players import Players
from service.club.recent import recent_names, recent_tags
from service.club.results.entry import ResultEntry
from service.club.results.shapes import MAX_FILE_BYTES, EnteredResults, NewResult, ResultsQuery
from service.http.guards import key_with_role
from service.http.requests import Query, StrictRequest
from service.problems import Problem, bad_field
from service.store.database import Database
from service.store.idempotency import idempotency_key
from service.web import namesakes
from service.web.actions import ask_to_confirm, done, is_confirmed
from service.web.fields import whole_number
from service.web.guards import signed_in
from service.web.requests import MAX_FORM_OVERHEAD, Fields, Form, Upload
from service.web.responses import link, render


class LastEntry(Struct):
    """What a night's results have in common, so that it is typed once."""

    game: str | None = None
    tags: str | None = None
    played_at: str | None = None


@get("/")
async def results_page(
    request: StrictRequest, params: Query[LastEntry], database: NamedDependency[Database]
) -> Template:
    app = request.user.require_key("app", "referee", to="enter results")
    return render(
        "results.html",
        game=game_named(params.game or next(iter(GAMES))),
        last=params,
        names=await recent_names(database, app),
        tags=await recent_tags(database, app),
    )


@post("/")
async def enter_result(
    request: StrictRequest, form: Form, results: NamedDependency[ResultEntry], players: NamedDependency[Players]
) -> Response[bytes]:
    result = strict_json.convert(_result_fields(game_named(form.get("game", "")), form), NewResult)
    # Two games can come out alike, so it is the page that makes a second send a repeat.
    content = msgspec.json.encode(form, order="sorted")
    key = idempotency_key(request.user.proof, "/results", content, b"")
    try:
        entered = await results.enter_one(request.user, result, _query(form), key)
    except Problem as problem:
        return await namesakes.ask_which(problem, form, players, request.user)
    [stored] = entered.results
    winners = " and ".join(stored.players[seat].name for seat in stored.winners)
    notice = f"Entered: {winners} won." if winners else "Entered: the team lost."
    return done(request, notice + _new_players(entered), back_to=_next_entry(form))


@post("/file", request_max_body_size=MAX_FILE_BYTES + MAX_FORM_OVERHEAD)
async def enter_file(
    request: StrictRequest, upload: Upload, results: NamedDependency[ResultEntry], players: NamedDependency[Players]
) -> Response[bytes]:
    form, query = upload.fields, _query(upload.fields)
    query.dry_run = not is_confirmed(form)
    try:
        entered = await results.enter_file(request.user, upload.file, query)
    except Problem as problem:
        return await namesakes.ask_which(problem, form, players, request.user)
    if not entered.added:
        return done(request, "Every result in this file is here already.", back_to=_next_entry(form))
    if query.dry_run:
        button = f"Enter {counted(entered.added, 'result')}"
        return ask_to_confirm(form, button, template="results_preview.html", entered=entered)
    return done(request, f"Entered {counted(entered.added, 'result')}.", back_to="/")


def _query(form: Fields) -> ResultsQuery:
    given = {name: text for name, text in form.items() if name in ResultsQuery.__struct_fields__}
    query: ResultsQuery = strict_json.convert(given | {"which": namesakes.chosen(form)}, ResultsQuery)
    return query


def _next_entry(form: Fields) -> str:
    return link("/results", {name: form.get(name) for name in LastEntry.__struct_fields__})


def _new_players(entered: EnteredResults) -> str:
    return f" New here: {', '.join(entered.new_players)}." if entered.new_players else ""


def _result_fields(game: type[Rules[Any]], form: Fields) -> dict[str, Any]:
    if "nonce" not in form:
        raise bad_field("nonce", "it is missing; open the form again")
    rows = [row for row in range(game.max_seats) if any(f"{what}-{row}" in form for what in ("name", "score", "place"))]
    if nameless := [row for row in rows if f"name-{row}" not in form]:
        raise bad_field(f"players[{nameless[0]}]", "it must be filled in")
    names = [form[f"name-{row}"] for row in rows]
    scores, places = ([form.get(f"{what}-{row}") for row in rows] for what in ("score", "place"))
    fields: dict[str, Any] = {"game": game.name, "players": names, "scores": _numbers("score", scores, names)}
    if game.cooperative:
        if "team" not in form:
            raise Problem(422, "invalid_result", "Say whether the team won or lost.")
        return fields | {"winners": list(range(len(rows))) if form["team"] == "won" else []}
    if set(places) == {"1", None}:  # only the winners are known
        return fields | {"winners": [seat for seat, place in enumerate(places) if place]}
    return fields | {"places": _numbers("place", places, names)}


def _numbers(what: str, typed: list[str | None], names: list[str]) -> list[int] | None:
    if not any(typed):
        return None
    if None in typed:
        raise bad_field(what, f"it is missing for {names[typed.index(None)]!r}. Give one for every player, or for none")
    return [whole_number(what, text) for text in typed if text]


ROUTER = Router(
    "/results",
    route_handlers=[results_page, enter_result, enter_file],
    guards=[signed_in, key_with_role("app", "referee", to="enter results")],
)
