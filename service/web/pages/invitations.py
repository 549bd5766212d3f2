"""An invitation's page: one QR code that everyone joins by, and the host's controls."""

from urllib.parse import quote

from litestar import Response, Router, get, post
from litestar.di import NamedDependency
from litestar.params import FromPath
from litestar.response import Template
from msgspec import Struct

from domain import strict_json
from service.access.authenticator import Authenticator
from service.access.callers import Caller
from service.http.requests import Query, StrictRequest, address_of
from service.invitations.codes import plain, spaced
from service.invitations.invitations import UNGUESSABLE_KEY_BYTES, Invitations
from service.invitations.stored import StoredInvitation
from service.problems import Problem, bad_field
from service.shapes import Name
from service.store.database import Database
from service.web import browser
from service.web.actions import ask_to_confirm, done, is_confirmed
from service.web.guards import signed_in
from service.web.links import AccessLink
from service.web.own_players import own_players
from service.web.requests import Form
from service.web.responses import redirect, render


class TypedCode(Struct):
    code: str = ""


def invitation_path(code: str) -> str:
    return f"/join/{quote(spaced(code), safe='')}"


@get("/")
async def type_code(params: Query[TypedCode]) -> Response[bytes]:
    typed = params.code.rpartition("/")[2]  # the whole link may be pasted
    return redirect(invitation_path(typed) if plain(typed) else "/my-games")


@get("/{code:str}")
async def invitation_page(
    request: StrictRequest,
    code: FromPath[str],
    invitations: NamedDependency[Invitations],
    authenticator: NamedDependency[Authenticator],
    database: NamedDependency[Database],
) -> Template:
    found, path = await invitations.find(code, address_of(request)), invitation_path(code)
    seats, may_join = [], {}
    for caller in (await own_players(request, authenticator)).values():
        if caller.player and caller.player.app == found.app:
            if taken := [each.seat for each in found.taken if each.player_id == caller.player.id]:
                seats += taken
            else:
                [(name,)] = await database.rows("player_tokens/player_name", {"player": caller.player.key})
                may_join[browser.holder_of(caller)] = name
    return render(
        "invitation.html",
        invitation=found.shown(),
        code=spaced(code),
        here=path,
        shared=AccessLink("invitation", "", "", browser.own_address(request) + path),
        own_seats=seats,
        may_join=may_join,
        is_host=await _is_host(request, authenticator, found),
    )


async def _is_host(request: StrictRequest, authenticator: Authenticator, invitation: StoredInvitation) -> bool:
    key = browser.credentials(request).get(browser.KEY)
    try:
        return key is not None and invitation.is_hosted_by(await authenticator.identify(key, charge=False))
    except Problem as problem:
        if problem.status not in (401, 403):
            raise
        return False


@post("/{code:str}")
async def join(
    request: StrictRequest,
    code: FromPath[str],
    form: Form,
    invitations: NamedDependency[Invitations],
    authenticator: NamedDependency[Authenticator],
) -> Response[bytes]:
    """A newcomer becomes a player of this browser, so that the game, and a rematch, are under My games."""
    answer = done(request, "", back_to=invitation_path(code))
    if "holder" in form:
        players = (await own_players(request, authenticator)).values()
        await invitations.join(code, address_of(request), None, _chosen(list(players), form["holder"]))
        return answer
    name, nonce = strict_json.convert(form.get("name", ""), Name, within="name"), form.get("nonce", "").encode()
    if len(nonce) < UNGUESSABLE_KEY_BYTES:
        raise bad_field("nonce", "it is missing; open the page again")
    token = await invitations.join_as_new_player(code, address_of(request), name, nonce)
    answer.set_cookie(browser.credential_cookie(request, browser.holder_of(await authenticator.identify(token)), token))
    return answer


def _chosen(players: list[Caller], holder: str) -> Caller:
    for caller in players:
        if browser.holder_of(caller) == holder:
            return caller
    raise Problem(401, "unauthorized", "This browser is no longer that player. Join under a name.")


@post("/{code:str}/bots", guards=[signed_in])
async def fill_with_bots(
    request: StrictRequest, code: FromPath[str], invitations: NamedDependency[Invitations]
) -> Response[bytes]:
    await invitations.fill(request.user, code, address_of(request), "greedy")
    return done(request, "", back_to=invitation_path(code))


@post("/{code:str}/cancel", guards=[signed_in])
async def cancel(
    request: StrictRequest, code: FromPath[str], form: Form, invitations: NamedDependency[Invitations]
) -> Response[bytes]:
    if not is_confirmed(form):
        return ask_to_confirm(form, "Cancel the invitation", ["Nobody can join any more, and no game starts."])
    await invitations.cancel(request.user, code, address_of(request))
    return done(request, "The invitation is cancelled.", back_to="/")


ROUTER = Router("/join", route_handlers=[type_code, invitation_page, join, fill_with_bots, cancel])
