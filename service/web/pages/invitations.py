"""An invitation's page: one QR code that everyone joins by, and the host's controls."""

import re
from urllib.parse import quote

from litestar import Response, Router, get, post
from litestar.di import NamedDependency
from litestar.params import FromPath
from litestar.response import Template
from msgspec import Struct

from domain import strict_json
from domain.ids import UUID
from service.access.authenticator import Authenticator
from service.access.callers import Caller
from service.http.requests import Query, StrictRequest, address_of
from service.invitations.codes import plain, spaced
from service.invitations.invitations import UNGUESSABLE_KEY_BYTES, Invitations
from service.invitations.stored import StoredInvitation, no_such_invitation
from service.problems import Problem, bad_field, forbidden
from service.shapes import Name
from service.store.database import Database
from service.web import browser
from service.web.actions import ask_to_confirm, done, is_confirmed
from service.web.fields import whole_number
from service.web.guards import key_holder, signed_in
from service.web.links import AccessLink
from service.web.own_players import own_players, player_name
from service.web.requests import Form
from service.web.responses import redirect, render


class TypedCode(Struct):
    code: str = ""


class _Visit(Struct):
    """An invitation, and who this browser is to it."""

    invitation: StoredInvitation
    code: str | None  # None if it was opened by its id, with no key that knows the code
    own_seats: list[int]
    may_join: list[Caller]
    is_host: bool

    @property
    def path(self) -> str:
        return invitation_path(self.code or self.invitation.id)


def invitation_path(code: str) -> str:
    """The host and those who have joined may give its id in place of its code."""
    return f"/join/{code if UUID.fullmatch(code) else quote(spaced(code), safe='')}"


def code_in(typed: str) -> str:
    """The whole link may be pasted."""
    return re.split("[?#]", typed)[0].strip().rstrip("/").rpartition("/")[2]


@get("/")
async def type_code(params: Query[TypedCode]) -> Response[bytes]:
    typed = code_in(params.code)
    return redirect(invitation_path(typed) if plain(typed) else "/my-games")


async def _visit(request: StrictRequest, code: str, invitations: Invitations, authenticator: Authenticator) -> _Visit:
    by_id, key = UUID.fullmatch(code) is not None, key_holder(request)
    found = await invitations.where(id=code) if by_id else [await invitations.find(code, address_of(request))]
    if not found:
        raise no_such_invitation()
    visit = _Visit(found[0], code, [], [], key is not None and found[0].is_hosted_by(key))
    for caller in (await own_players(request, authenticator)).values():
        if caller.player and caller.player.app == visit.invitation.app:
            taken = [each.seat for each in visit.invitation.taken if each.player_id == caller.player.id]
            visit.own_seats += taken
            visit.may_join += [] if taken else [caller]
    if by_id:
        if not (visit.is_host or visit.own_seats):
            raise no_such_invitation()
        visit.code = visit.invitation.code_for(key) if key else None
    return visit


@get("/{code:str}")
async def invitation_page(
    request: StrictRequest,
    code: FromPath[str],
    invitations: NamedDependency[Invitations],
    authenticator: NamedDependency[Authenticator],
    database: NamedDependency[Database],
) -> Template:
    visit = await _visit(request, code, invitations, authenticator)
    return render(
        "invitation.html",
        invitation=visit.invitation.shown(),
        code=visit.code and spaced(visit.code),
        here=visit.path,
        shared=AccessLink("invitation", "", "", browser.own_address(request) + visit.path),
        own_seats=visit.own_seats,
        may_join={browser.holder_of(each): await player_name(database, each) for each in visit.may_join},
        is_host=visit.is_host,
    )


@post("/{code:str}/leave")
async def free_seat(
    request: StrictRequest,
    code: FromPath[str],
    form: Form,
    invitations: NamedDependency[Invitations],
    authenticator: NamedDependency[Authenticator],
) -> Response[bytes]:
    """A player leaves, or the host removes one."""
    visit = await _visit(request, code, invitations, authenticator)
    visit.invitation.check_open()
    seat, name = whole_number("seat", form.get("seat", "")), form.get("name", "")
    own = seat in visit.own_seats
    if not (own or visit.is_host):
        raise forbidden("Only the host can remove another player.")
    taken = next((each for each in visit.invitation.taken if (each.seat, each.player().name) == (seat, name)), None)
    if taken and not is_confirmed(form):
        warning = f"{name} gives up the seat. Anyone who has the code can take it."
        return ask_to_confirm(form, "Leave the table" if own else f"Remove {name}", [warning])
    if taken:
        await invitations.free_seat(visit.invitation.id, taken)
    return done(request, f"{name} has left the table.", back_to=visit.path if visit.code or not own else "/my-games")


@post("/{code:str}")
async def join(
    request: StrictRequest,
    code: FromPath[str],
    form: Form,
    invitations: NamedDependency[Invitations],
    authenticator: NamedDependency[Authenticator],
    database: NamedDependency[Database],
) -> Response[bytes]:
    """A newcomer becomes a player of this browser, so that the game, and a rematch, are under My games."""
    answer = done(request, "", back_to=invitation_path(code))
    if "holder" in form:
        player = _chosen(list((await own_players(request, authenticator)).values()), form["holder"])
        await invitations.join_under_own_name(code, address_of(request), player, await player_name(database, player))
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


ROUTER = Router("/join", route_handlers=[type_code, invitation_page, join, free_seat, fill_with_bots, cancel])
