"""Standings for a key, and for whoever opens a read-only link to them."""

import gzip
from functools import partial
from urllib.parse import unquote

import msgspec
from litestar import MediaType, Response, Router, get, post
from litestar.di import NamedDependency
from litestar.params import FromPath
from litestar.response import Redirect, Template
from markupsafe import Markup
from msgspec.structs import replace

from domain.match.narration import counted, listed
from projections.stats.question import FORMATS
from service.access.authenticator import Authenticator
from service.access.shares import FoundShare, list_shares, revoke_share
from service.analytics.analytics import Analytics
from service.club import standings
from service.club.players import chosen_app
from service.club.recent import recent_tags
from service.club.standings import StandingsFileQuery, StandingsQuery
from service.club.tags import mend, near_misses
from service.club.titles import title_texts
from service.http.requests import Query, StrictRequest
from service.http.responses import attachment
from service.problems import EXPLAINED, Problem, as_problem
from service.store.database import Database
from service.web import browser
from service.web.actions import ask_to_confirm, done, is_confirmed
from service.web.guards import signed_in
from service.web.links import AccessLink, sign_in_url
from service.web.requests import Form
from service.web.responses import PAGE_HEADERS, link, redirect, render
from service.web.standings_html import shared_page, table_html

_GONE = "These standings open only by their link, and only until it is revoked. Ask the organiser for it."


class PollQuery(msgspec.Struct):
    seen: str | None = None  # the state of the table that the page shows


def _as_meant(typed: StandingsQuery) -> StandingsQuery:
    """A tag is shown after a #, so it may be typed with one. A zone matters only to dates."""
    tag, every_tag = ([each.removeprefix("#") or each for each in tags] for tags in (typed.tag, typed.every_tag))
    dated = typed.from_ or typed.to or typed.best or typed.per
    return replace(typed, tag=tag, every_tag=every_tag, tz=typed.tz if dated else None)


@get("/", guards=[signed_in])
async def standings_page(
    request: StrictRequest,
    params: Query[StandingsQuery],
    analytics: NamedDependency[Analytics],
    database: NamedDependency[Database],
) -> Template:
    caller, query = request.user, _as_meant(params)
    app = chosen_app(caller, query.app, "analyst", "app", "referee", to="read standings")
    organises, asked = caller.role != "analyst", msgspec.to_builtins(query)
    context = {
        "asked": asked,
        "organises": organises,
        "titles": await title_texts(database, app if organises or query.app else None),
        "tags": await recent_tags(database, app) if organises else [],
        "near": await near_misses(database, app, query.tag, query.every_tag) if organises else [],
        "shares": await list_shares(database, caller, standings.standings_subject(caller, query.app))
        if organises
        else [],
    }
    try:
        league = await standings.league_for(database, caller, query)
        table = await analytics.standings.rendered(league, partial(table_html, asked=asked, linked=organises))
    except EXPLAINED as error:
        problem = as_problem(error)
        return render("standings.html", problem.status, **context, table=None, refusal=problem.message)
    return render("standings.html", **context, table=Markup(table), refusal=None)


@get("/file", guards=[signed_in])
async def standings_file(
    request: StrictRequest,
    params: Query[StandingsFileQuery],
    analytics: NamedDependency[Analytics],
    database: NamedDependency[Database],
) -> Response[bytes]:
    league = await standings.league_for(database, request.user, params)
    body = await standings.standings_as(analytics, league, params.format)
    return attachment(body, FORMATS[params.format], f"standings.{params.format}")


@post("/retag", guards=[signed_in])
async def retag(
    request: StrictRequest, params: Query[StandingsQuery], form: Form, database: NamedDependency[Database]
) -> Response[bytes] | Template:
    app = chosen_app(request.user, params.app, "app", "referee", to="change tags")
    found = await near_misses(database, app, params.tag, params.every_tag)
    back = link("/standings", msgspec.to_builtins(params))
    for miss in found:
        if (miss.tag, miss.meant) == (form.get("tag"), form.get("meant")):
            games, tags = counted(len(miss.games), "game"), listed([f"#{tag}" for tag in miss.mended])
            if not is_confirmed(form):
                return ask_to_confirm(form, "Change the tag", [f"In {games}, “{miss.tag}” becomes {tags}."])
            await mend(database, miss)
            return done(request, f"Tagged {games} {tags}.", back_to=back)
    return done(request, "No game needs that any more.", back_to=back)


@post("/share", guards=[signed_in])
async def share(request: StrictRequest, params: Query[StandingsQuery], database: NamedDependency[Database]) -> Template:
    """Asking again for the same standings gives the same link."""
    caller, query = request.user, _as_meant(params)
    made = await list_shares(database, caller, standings.standings_subject(caller, query.app))
    same = [each for each in made if each.token and each.query == msgspec.to_builtins(query)]
    token = (same[0] if same else await standings.share_standings(database, caller, query)).token
    assert token is not None
    asked, title = msgspec.to_builtins(query), (await standings.league_for(database, caller, query)).games.title
    shared = _link(browser.origin(request), token)
    return render("standings_share.html", shared=shared, back=link("/standings", asked), asked=asked, title=title)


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
async def players_page(
    request: StrictRequest,
    share_id: FromPath[str],
    params: Query[PollQuery],
    authenticator: NamedDependency[Authenticator],
    analytics: NamedDependency[Analytics],
    database: NamedDependency[Database],
) -> Response[bytes] | Template:
    """Every phone in the room asks this again and again, so the page is made once for each change."""
    token = unquote(browser.credentials(request).get(standings.SUBJECT, ""))
    found = await authenticator.share_of(standings.SUBJECT, token)
    if found is None or found.id != share_id:
        if params.seen:
            return render("standings_ended.html", detail=_GONE)
        raise Problem(404, "share_not_found", _GONE)
    league = await standings.shared_league(database, found, StandingsQuery())
    shared = _link(browser.own_address(request), token)
    make = partial(shared_page, asked=found.query, path=f"/standings/shared/{found.id}", shared=shared)
    page = await analytics.standings.rendered(league, make, keep=True)
    if page.state == params.seen:
        return Response(b"", status_code=204, headers=PAGE_HEADERS)
    if "gzip" in request.headers.get("accept-encoding", ""):
        return Response(page.gzipped, media_type=MediaType.HTML, headers=PAGE_HEADERS | {"content-encoding": "gzip"})
    return Response(gzip.decompress(page.gzipped), media_type=MediaType.HTML, headers=PAGE_HEADERS)


def _link(origin: str, token: str) -> AccessLink:
    note = "Whoever has this link sees these standings as they change, with no key, and nothing else."
    return AccessLink("shared", "A link for the players", note, sign_in_url(origin, token))


ROUTER = Router("/standings", route_handlers=[standings_page, standings_file, retag, share, unshare, players_page])
