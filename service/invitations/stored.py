"""An invitation as the database holds it, and the game that it becomes."""

import os
import secrets
from collections.abc import Sequence
from datetime import datetime
from typing import Any
from uuid import uuid4

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from domain.cardsets.base import CardSet, CardSetPin
from domain.match.commands import Dealing
from domain.names import plain_name
from service.access.callers import TOKEN_PREFIX, Caller, derive, digest_of
from service.games.commands.creation import BotName, NewGame, NewPlayer, open_game
from service.games.commands.draft import Draft
from service.games.commands.simulation import bot_player
from service.games.game import player_at
from service.invitations.codes import derive_code, plain
from service.invitations.shapes import Invitation, InvitationStatus, InvitedSeat, ListedInvitation
from service.problems import Problem, bad_field
from service.store.appends import APPEND, payload
from service.store.database import Connection, rows


class Terms(Struct):
    """Fixed when the invitation is made, so that a newer card set or version of the rules does not change the game."""

    game: str
    seats: int
    dealing: Dealing
    options: dict[str, Any]
    card_set: CardSetPin | None
    tags: list[str]
    turn_s: int | None
    rules_version: int | None = None

    def draft(self, players: Sequence[NewPlayer], card_set: CardSet | None, app: str, actor: str) -> Draft:
        wanted = NewGame(self.game, list(players), self.dealing, self.options, tags=self.tags)
        wanted.turn_s, wanted.rules_version = self.turn_s, self.rules_version
        return open_game(wanted, card_set, game_id=str(uuid4()), app=app, actor=actor, secret=os.urandom(32))


class TakenSeat(Struct):
    seat: int
    player_id: str | None
    name: str | None
    bot: BotName | None
    digest: bytes

    def player(self) -> NewPlayer:
        if self.bot is not None:
            return bot_player(self.bot, self.seat)
        return NewPlayer(self.player_id or _guest_id(), self.name or "")


class StoredInvitation(Struct):
    id: str
    number: int
    app: str
    actor: str
    terms: Terms
    tokens: dict[str, str]
    expires_at: datetime
    game_id: str | None
    status: InvitationStatus
    game_texts: dict[str, str] | None
    taken: list[TakenSeat]

    @property
    def free_seats(self) -> list[int]:
        return sorted(set(range(self.terms.seats)) - {each.seat for each in self.taken})

    def is_hosted_by(self, caller: Caller) -> bool:
        return caller.role == "admin" or (caller.role == "app" and caller.app == self.app)

    def code_for(self, host: Caller) -> str | None:
        """Only the key that made it can work its code out again."""
        code = derive_code(host, self.id)
        return code if self.tokens.get("referee") == digest_of(host_tokens(host, self.id)["referee"]).hex() else None

    def check_name_is_free(self, name: str) -> None:
        if any(plain_name(each.player().name) == plain_name(name) for each in self.taken):
            raise bad_field("name", "somebody at this table has it already; add an initial or a surname")

    def check_open(self) -> None:
        if self.status == "started":
            raise Problem(409, "table_full", "Every seat is taken, and the game has started.")
        if self.status == "cancelled":
            raise Problem(410, "invitation_cancelled", "The host has cancelled this invitation.")
        if self.status == "expired":
            raise Problem(410, "invitation_expired", "This invitation has expired. Ask the host for a new one.")

    def shown(self) -> Invitation:
        """To anyone who has the code, so it has no player's id and no tag."""
        terms, bots = self.terms, {each.seat: each.bot for each in self.taken}
        players = []
        if self.status == "open":
            players = [InvitedSeat(each.seat, each.player().name, each.bot) for each in self.taken]
        elif self.status == "started":
            names = (player_at(seat, self.game_texts or {}, None).name for seat in range(terms.seats))
            players = [InvitedSeat(seat, name, bots.get(seat)) for seat, name in enumerate(names)]
        return Invitation(
            self.status,
            terms.game,
            terms.seats,
            terms.dealing,
            terms.options,
            terms.card_set,
            terms.turn_s,
            self.expires_at,
            players,
            self.game_id,
        )

    def listed(self) -> ListedInvitation:
        return ListedInvitation(**asdict(self.shown()), id=self.id, tags=self.terms.tags)


def host_tokens(host: Caller, nonce: str) -> dict[str, str]:
    return {holder: derive(TOKEN_PREFIX, host, f"{holder}|{nonce}".encode()) for holder in ("referee", "spectator")}


def _guest_id() -> str:
    """One that nobody has, so that typing a name takes over no player."""
    return f"guest-{secrets.token_hex(8)}"


def code_digest(code: str) -> bytes:
    return digest_of(plain(code))


def no_such_invitation() -> Problem:
    return Problem(404, "invitation_not_found", "There is no invitation with this code. Check it with the host.")


async def find(connection: Connection, *, limit: int = 1, **wanted: object) -> list[StoredInvitation]:
    filters = dict.fromkeys(("digest", "id", "game", "player", "app", "status", "after")) | wanted | {"limit": limit}
    found = []
    for row in await rows(connection, "invitations/find", filters):
        key, number, app, actor, terms, tokens, expires_at, game_id, status, texts, taken = row
        terms, taken = msgspec.json.decode(terms, type=Terms), msgspec.json.decode(taken, type=list[TakenSeat])
        found.append(
            StoredInvitation(key, number, app, actor, terms, tokens, expires_at, game_id, status, texts, taken)
        )
    return found


async def current(connection: Connection, invitation_id: str) -> StoredInvitation:
    found = await find(connection, id=invitation_id)
    if not found:
        raise no_such_invitation()
    return found[0]


async def locked(connection: Connection, invitation_id: str) -> StoredInvitation:
    """Nobody else joins, fills or cancels it until the transaction ends."""
    await rows(connection, "invitations/lock", {"id": invitation_id})
    return await current(connection, invitation_id)


async def add_seat(
    connection: Connection,
    invitation_id: str,
    seat: int,
    *,
    digest: bytes | None = None,
    player: str | None = None,
    guest: str | None = None,
    bot: str | None = None,
) -> None:
    row = {"invitation": invitation_id, "seat": seat, "player": player, "guest": guest, "bot": bot}
    await rows(connection, "invitations/add_seat", row | {"digest": digest or os.urandom(32)})


async def add_player(connection: Connection, app: str, name: str, token: str) -> str:
    """A guest who has a player's token from the start. Returns the database's id for them."""
    for (key,) in await rows(connection, "invitations/player_of_token", {"digest": digest_of(token)}):
        return str(key)  # they left, and sent the same form again
    [(key, _)] = await rows(connection, "player_tokens/hold_player", {"app": app, "player": _guest_id(), "name": name})
    row = {"id": str(uuid4()), "digest": digest_of(token), "key": key, "name": "The console", "most": 1}
    await rows(connection, "player_tokens/add", row)
    return str(key)


async def close(connection: Connection, invitation: StoredInvitation, game_id: str | None) -> None:
    terms = msgspec.json.encode(replace(invitation.terms, tags=[])).decode()
    await rows(connection, "invitations/close", {"id": invitation.id, "game": game_id, "terms": terms})


async def start_if_full(connection: Connection, invitation_id: str, card_set: CardSet | None) -> StoredInvitation:
    """The caller holds the invitation and the append lock. So the last seat and the game commit together."""
    invitation = await current(connection, invitation_id)
    if not invitation.free_seats:
        players = [each.player() for each in invitation.taken]
        draft = invitation.terms.draft(players, card_set, invitation.app, invitation.actor)
        draft.side_writes.tokens = {f"seat:{each.seat}": each.digest for each in invitation.taken}
        draft.side_writes.tokens |= {holder: bytes.fromhex(digest) for holder, digest in invitation.tokens.items()}
        await close(connection, invitation, draft.game.id)
        await connection.execute(APPEND, payload([draft.to_append()]))
        invitation.game_id = draft.game.id
    return invitation
