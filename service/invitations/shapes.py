"""What a host and a joiner send, and what they are told."""

from datetime import datetime
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from domain.cardsets.base import CardSetPin
from domain.match.commands import Dealing, TurnSeconds
from domain.record.format import Tags
from service.games.commands.creation import BotName
from service.shapes import Body, Name

InvitationStatus = Literal["open", "started", "cancelled", "expired"]


class NewInvitation(Body):
    """`bots` take the last of the `seats`. It expires after `expires_s`, unless the table is full by then."""

    game: Annotated[str, Meta(max_length=64)]
    seats: Annotated[int, Meta(ge=0, le=100)]
    dealing: Dealing = "server"
    options: dict[str, Any] = {}
    card_set: Annotated[str, Meta(max_length=64)] | None = None
    tags: Tags = []
    turn_s: TurnSeconds | None = None
    bots: Annotated[list[BotName], Meta(max_length=100)] = []
    expires_s: Annotated[int, Meta(ge=1, le=30 * 86_400)] = 86_400


class IssuedInvitation(Struct):
    """The two tokens work once the game has started. `id` names it in the list and the feed, and lets nobody join."""

    code: str
    expires_at: datetime
    referee_token: str
    spectator_token: str
    id: str


class InvitedSeat(Struct):
    seat: int
    name: str
    bot: str | None


class Invitation(Struct):
    """`players` are those who have joined. `game_id` is null until the table is full."""

    status: InvitationStatus
    game: str
    seats: int
    dealing: Dealing
    options: dict[str, Any]
    card_set: CardSetPin | None
    turn_s: int | None
    expires_at: datetime
    players: list[InvitedSeat]
    game_id: str | None


class ListedInvitation(Invitation):
    """Its code is not stored, so it has none. `tags` are empty once it has started or been cancelled."""

    id: str
    tags: list[str]


class InvitationFilter(Body):
    status: InvitationStatus | None = None
    after: Annotated[int, Meta(ge=0, le=2**62)] | None = None
    limit: Annotated[int, Meta(ge=1, le=500)] = 50


class InvitationPage(Struct):
    """Newest first."""

    invitations: list[ListedInvitation]
    next: int | None


class JoinBody(Body):
    """A player's token brings its own name, so `name` is not used with one."""

    name: Name | None = None


class Joined(Struct):
    """`token` is the seat's, and works once the game has started. `game_id` is null until then."""

    seat: int
    token: str
    game_id: str | None


class BotsBody(Body):
    bot: BotName = "greedy"
