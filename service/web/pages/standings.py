"""Standings for a key, and for whoever opens a read-only link to them."""

from urllib.parse import unquote

import msgspec
from litestar import Response, Router, get, post
from litestar.di import NamedDependency
from litestar.params import FromPath
from litestar.response import Redirect, Template
from msgspec.structs import replace

from service.access.authenticator import Authenticator
from service.access.shares import FoundShare, list_shares, revoke_share
from service.analytics.analytics import Analytics
from service.club import standings
from service.club.players import chosen_app
from service.club.recent import recent_tags
from service.club.standings import StandingsQuery
from service.club.titles import title_texts
from service.http.requests import Query, StrictRequest
from service.problems import EXPLAINED, Problem, as_problem
from service.store.database import Database
from service.web import browser
from service.web.actions import done
from service.web.guards import signed_in
from service.web.links import AccessLink, sign_in_url
from service.web.requests import Form
from service.web.responses import link, redirect, render


def _as_meant(typed: StandingsQuery) -> StandingsQuery:
    """A tag is shown after a #, so it may be typed with one. A zone matters only to a period."""
    tag, every_tag = ([each.removeprefix("#") or each for each in tags] for tags in (typed.tag, typed.every_tag))
    return replace(typed, tag=tag, every_tag=every_tag, tz=typed.tz if typed.from_ or typed.to else None)


@get("/", guards=[signed_in])
async def standings_page(
    request: StrictRequest,
    params: Query[StandingsQuery],
    analytics: NamedDependency[Analytics],
    database: NamedDependency[Database],
) -> Template:
    caller, query = request.user, _as_meant(params)
    app = chosen_app(caller, query.app, "analyst", "app", "referee", to="read standings")
    organises = caller.role != "analyst"
    context = {
        "asked": msgspec.to_builtins(query),
        "organises": organises,
        "titles": await title_texts(database, app if organises or query.app else None),
        "tags": await recent_tags(database, app) if organises else [],
        "shares": await list_shares(database, caller, standings.standings_subject(caller, query.app))
        if organises
        else [],
    }
    try:
        table = await standings.read_standings(database, analytics, caller, query)
    except EXPLAINED as error:
        problem = as_problem(error)
        return render("standings.html", problem.status, **context, table=None, refusal=problem.message)
    return render("standings.html", **context, table=table, refusal=None)


@post("/share", guards=[signed_in])
async def share(request: StrictRequest, params: Query[StandingsQuery], database: NamedDependency[Database]) -> Template:
    """Asking again for the same standings gives the same link."""
    caller, query = request.user, _as_meant(params)
    made = await list_shares(database, caller, standings.standings_subject(caller, query.app))
    same = [each for each in made if each.token and each.query == msgspec.to_builtins(query)]
    token = (same[0] if same else await standings.share_standings(database, caller, query)).token
    assert token is not None
    back = link("/standings", msgspec.to_builtins(query))
    return render("standings_share.html", shared=_link(browser.origin(request), token), back=back)


@post("/unshare", guards=[signed_in])
async def unshare(
    request: StrictRequest, params: Query[StandingsQuery], form: Form, database: NamedDependency[Database]
) -> Response[bytes]:
    subject = standings.standings_subject(request.user, params.app)
    await revoke_share(database, request.user, subject, form.get("share", ""))
    return done(request, "That link no longer works.", back_to=link("/standings", msgspec.to_builtins(params)))


def open_shared(request: StrictRequest, found: FoundShare, token: str) -> Redirect:
    """Each link has a page and a cookie of its own, so one phone can hold tonight's and the season's."""
    cookie = browser.credential_cookie(request, standings.SUBJECT, token)
    cookie.path = f"/standings/shared/{found.id}"
    return redirect(cookie.path, [cookie])


@get("/shared/{share_id:str}")
async def shared_page(
    request: StrictRequest,
    share_id: FromPath[str],
    authenticator: NamedDependency[Authenticator],
    analytics: NamedDependency[Analytics],
    database: NamedDependency[Database],
) -> Template:
    token = unquote(browser.credentials(request).get(standings.SUBJECT, ""))
    found = await authenticator.share_of(standings.SUBJECT, token)
    if found is None or found.id != share_id:
        detail = "These standings open only by their link, and only until it is revoked. Ask the organiser for it."
        raise Problem(404, "share_not_found", detail)
    table = await standings.read_shared_standings(database, analytics, found, StandingsQuery())
    shared = _link(browser.own_address(request), token)
    return render("standings_shared.html", table=table, asked=found.query, shared=shared)


def _link(origin: str, token: str) -> AccessLink:
    note = "Whoever has this link sees these standings as they change, with no key, and nothing else."
    return AccessLink("shared", "A link for the players", note, sign_in_url(origin, token))


ROUTER = Router("/standings", route_handlers=[standings_page, share, unshare, shared_page])
