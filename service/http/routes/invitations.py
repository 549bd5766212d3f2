"""Invitations."""

from litestar import Response, Router, delete, get, post
from litestar.di import NamedDependency
from litestar.params import FromPath, JSONBody

from service.http.guards import API_GUARDS, authenticate_player, check_path, key_with_role, refuse_undeclared_query
from service.http.requests import Query, StrictRequest, address_of, raw_idempotency_key
from service.invitations.invitations import Invitations
from service.invitations.shapes import (
    BotsBody,
    Invitation,
    InvitationFilter,
    InvitationPage,
    IssuedInvitation,
    JoinBody,
    Joined,
    NewInvitation,
)

_HOST = [*API_GUARDS, key_with_role("app", to="make, list or change invitations")]
_ANYONE = [check_path, refuse_undeclared_query]


@post("/", guards=_HOST)
async def create_invitation(
    request: StrictRequest, data: JSONBody[NewInvitation], invitations: NamedDependency[Invitations]
) -> Response[IssuedInvitation]:
    """Invite players

    Takes an app's key. Anyone who has the `code` can join, and the game starts when the table is full.
    """
    issued = await invitations.create(request.user, data, request.idempotency_key(data))
    return Response(issued, headers={"location": f"/v1/invitations/{issued.code}"})


@get("/", guards=_HOST)
async def list_invitations(
    request: StrictRequest, params: Query[InvitationFilter], invitations: NamedDependency[Invitations]
) -> InvitationPage:
    """List invitations

    Newest first, until a week after each expires. To cancel one or fill it with bots, give its `id` as the code.
    """
    return await invitations.page(request.user, params)


@get("/{code:str}", guards=_ANYONE, opt={"credential": "none"})
async def get_invitation(
    request: StrictRequest, code: FromPath[str], invitations: NamedDependency[Invitations]
) -> Invitation:
    """See who has joined

    It needs no credential. Ask again until `game_id` is set.
    """
    return await invitations.read(code, address_of(request))


@post("/{code:str}/join", guards=[authenticate_player, *_ANYONE], opt={"credential": "optional", "expires": True})
async def join_invitation(
    request: StrictRequest, code: FromPath[str], data: JSONBody[JoinBody], invitations: NamedDependency[Invitations]
) -> Joined:
    """Take a seat

    With a `name` and no credential you join as a new player, and with a player's token as that player.
    Make the `Idempotency-Key` random: whoever sends the same one with your name gets your seat's token.
    """
    retry_key = raw_idempotency_key(dict(request.scope["headers"]))
    return await invitations.join(code, address_of(request), data.name, request.user, retry_key)


@post("/{code:str}/bots", guards=_HOST, opt={"expires": True})
async def fill_with_bots(
    request: StrictRequest, code: FromPath[str], data: JSONBody[BotsBody], invitations: NamedDependency[Invitations]
) -> Invitation:
    """Give the free seats to bots, and start the game"""
    return await invitations.fill(request.user, code, address_of(request), data.bot)


@delete("/{code:str}", guards=_HOST)
async def cancel_invitation(
    request: StrictRequest, code: FromPath[str], invitations: NamedDependency[Invitations]
) -> None:
    """Cancel an invitation"""
    await invitations.cancel(request.user, code, address_of(request))


ROUTER = Router(
    "/v1/invitations",
    route_handlers=[
        create_invitation,
        list_invitations,
        get_invitation,
        join_invitation,
        fill_with_bots,
        cancel_invitation,
    ],
    tags=["Apps"],
)
