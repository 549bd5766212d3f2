"""The list of players, and each one's page. An id can be any text, so it travels in the query."""

from typing import Any

from litestar import Response, Router, get, post
from litestar.di import NamedDependency
from litestar.response import Template

from domain import strict_json
from domain.match.narration import counted
from service.club.players import OfApp, PlayerFilter, Players, chosen_app
from service.club.recent import form_of, recent_games, recent_names
from service.games.queries.known_players import known_players, names_of, only_one
from service.http.requests import Query, StrictRequest
from service.http.routes.players import NewName
from service.problems import Problem, bad_field
from service.shapes import Name
from service.store.database import Database
from service.web import namesakes
from service.web.actions import ask_to_confirm, done, is_confirmed
from service.web.guards import signed_in
from service.web.requests import Form
from service.web.responses import link, render

GAMES_SHOWN = 30


class OnePlayer(OfApp, kw_only=True):
    id: Name

    def url(self, page: str = "show", **changes: Any) -> str:
        return link(f"/players/{page}", {"id": self.id, "app": self.app} | changes)


@get("/")
async def player_list(
    request: StrictRequest,
    params: Query[PlayerFilter],
    players: NamedDependency[Players],
    database: NamedDependency[Database],
) -> Template:
    app = chosen_app(request.user, params.app, "app", "referee", to="list players")
    page = await players.page(request.user, params)
    names = await names_of(database, app, {other for each in page.players for other in each.similar})
    return render("players.html", page=page, asked=params, names=names)


@get("/show")
async def player_page(
    request: StrictRequest,
    params: Query[OnePlayer],
    players: NamedDependency[Players],
    database: NamedDependency[Database],
) -> Template:
    caller = request.user
    player = await players.read(caller, params.id, params)
    app = chosen_app(caller, params.app, "app", "referee", to="read a player")
    played = await recent_games(database, app, player.id, GAMES_SHOWN)
    return render(
        "player.html",
        player=player,
        here=OnePlayer(params.app, id=player.id),
        played=played,
        form=form_of(played),
        similar=await names_of(database, app, player.similar),
        names=await recent_names(database, app),
        may_change=caller.role != "referee",
    )


@post("/rename")
async def rename(
    request: StrictRequest, params: Query[OnePlayer], form: Form, players: NamedDependency[Players]
) -> Response[bytes]:
    player = await players.rename(request.user, params.id, strict_json.convert(dict(form), NewName).name, params)
    return done(request, f"The name is now {player.name}.", back_to=params.url())


@post("/merge")
async def merge(
    request: StrictRequest,
    params: Query[OnePlayer],
    form: Form,
    players: NamedDependency[Players],
    database: NamedDependency[Database],
) -> Response[bytes]:
    """The form has the other player's id as `into`, or what was typed for them."""
    caller = request.user
    app = chosen_app(caller, params.app, "app", to="merge players")
    player = await players.read(caller, params.id, params)
    try:
        into_id = form.get("into") or await _other_player(database, app, player.id, form.get("name-0", ""))
    except Problem as problem:
        return await namesakes.ask_which(problem, form, players, caller, params)
    into = await players.merge(caller, params.id, into_id, params, dry_run=not is_confirmed(form))
    if is_confirmed(form):
        return done(request, f"{player.name} was merged into {into.name}.", back_to=params.url(id=into.id))
    lines = [
        f"{player.name} ({counted(player.games, 'game')}) becomes part of {into.name}, who then has "
        f"{counted(into.games, 'game')}. Standings and ratings follow, and no record changes.",
        f"You can take this back on the page of {into.name}.",
    ]
    return ask_to_confirm(form, "Merge the players", lines)


async def _other_player(database: Database, app: str, own_id: str, typed: str) -> str:
    known = await known_players(database, app, [typed])
    others = [each for each in known.choices(typed) if each.id != own_id]
    if not others:
        raise bad_field("name", f"it must be that of another player here, and {typed[:40]!r} is not")
    return only_one(typed, others).id


@post("/unmerge")
async def unmerge(
    request: StrictRequest, params: Query[OnePlayer], players: NamedDependency[Players]
) -> Response[bytes]:
    player = await players.unmerge(request.user, params.id, params)
    notice = f"{player.name} is a player apart again, with {counted(player.games, 'game')}."
    return done(request, notice, back_to=params.url())


ROUTER = Router("/players", route_handlers=[player_list, player_page, rename, merge, unmerge], guards=[signed_in])
