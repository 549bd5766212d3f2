"""Inviting, joining, leaving, filling with bots and cancelling."""

import os
from datetime import datetime
from hashlib import sha256
from uuid import uuid4

import msgspec

from domain.cardsets.base import CardSet
from domain.ids import UUID
from domain.names import clean_name
from domain.opening import game_named
from domain.record.format import MAX_NAME_LENGTH
from domain.refusal import Refusal
from projections import sql
from service.access.callers import PLAYER_TOKEN_PREFIX, TOKEN_PREFIX, Caller, derive, digest_of, unauthorized
from service.cardsets.store import CardSets
from service.cardsets.visibility import visible_sets
from service.games.cache.games import GameCache
from service.games.commands.creation import BotName, NewPlayer
from service.games.commands.simulation import bot_player
from service.invitations import stored
from service.invitations.codes import GuessLimit, derive_code, plain
from service.invitations.shapes import (
    Invitation,
    InvitationFilter,
    InvitationPage,
    IssuedInvitation,
    Joined,
    NewInvitation,
)
from service.invitations.stored import StoredInvitation, TakenSeat, Terms
from service.problems import Problem, bad_field, forbidden
from service.store.database import Connection, Database, rows
from service.store.idempotency import IdempotencyKey, once

UNGUESSABLE_KEY_BYTES = 16
MAX_LISTED = 20


class Invitations:
    def __init__(self, database: Database, games: GameCache, card_sets: CardSets, guesses_per_minute: int) -> None:
        self._database, self._games, self._card_sets = database, games, card_sets
        self._guesses = GuessLimit(guesses_per_minute)

    async def create(self, host: Caller, wanted: NewInvitation, key: IdempotencyKey | None = None) -> IssuedInvitation:
        app = host.require_key("app", to="invite players")
        terms = await self._checked_terms(host, app, wanted)

        async def store(connection: Connection) -> str:
            nonce = invitation_id = str(uuid4())  # so the host's key can show the code and the tokens again
            tokens = {holder: digest_of(token).hex() for holder, token in stored.host_tokens(host, nonce).items()}
            row = {
                "id": invitation_id,
                "digest": stored.code_digest(derive_code(host, nonce)),
                "app": app,
                "actor": host.actor,
                "terms": msgspec.json.encode(terms).decode(),
                "tokens": msgspec.json.encode(tokens).decode(),
                "expires_s": wanted.expires_s,
            }
            [(expires_at,)] = await rows(connection, "invitations/add", row)
            for seat, bot in enumerate(wanted.bots, terms.seats - len(wanted.bots)):
                await stored.add_seat(connection, invitation_id, seat, bot=bot)
            return f"{nonce} {expires_at.isoformat()} {invitation_id}"

        nonce, expires_at, *ids = (await once(self._database, key, store)).split()
        code, tokens = derive_code(host, nonce), stored.host_tokens(host, nonce)
        invitation_id = ids[0] if ids else (await self.find(code, host.actor)).id  # 0.2.0's replies have none
        expiry = datetime.fromisoformat(expires_at)
        return IssuedInvitation(code, expiry, tokens["referee"], tokens["spectator"], invitation_id)

    async def _checked_terms(self, host: Caller, app: str, wanted: NewInvitation) -> Terms:
        """Opens the game on trial, so that the host hears of a fault, and not the last to join."""
        card_set = await self._card_sets.for_game(game_named(wanted.game), wanted.card_set, visible_sets(host))
        people = wanted.seats - len(wanted.bots)
        if wanted.bots and people < 1:
            raise bad_field("bots", "at least one of the `seats` must be left for a person")
        pin = card_set.pin() if card_set else None
        terms = Terms(wanted.game, wanted.seats, wanted.dealing, wanted.options, pin, wanted.tags, wanted.turn_s)
        players = [NewPlayer(str(seat), "Somebody") for seat in range(people)]
        players += [bot_player(bot, seat) for seat, bot in enumerate(wanted.bots, people)]
        terms.rules_version = terms.draft(players, card_set, app, host.actor).match.rules.setup.rules_version
        return terms

    async def read(self, code: str, address: str) -> Invitation:
        return (await self.find(code, address)).shown()

    async def join(
        self, code: str, address: str, name: str | None, caller: Caller | None = None, retry_key: bytes | None = None
    ) -> Joined:
        """`caller` is a player's token, if one was sent."""
        invitation = await self.find(code, address)
        if caller is None or caller.player is None:
            name = _guest_name(name)
            return await self._seat(invitation, _guest(code, name, address, retry_key), name)
        if caller.player.app != invitation.app:
            raise forbidden("This player's token is of another app than the invitation.")
        return await self._seat(invitation, caller, None)

    async def join_under_own_name(self, code: str, address: str, player: Caller, name: str) -> None:
        """For the console, where a name is all that tells players apart."""
        invitation = await self.find(code, address)
        if player.player is None or player.player.app != invitation.app:
            raise forbidden("This player's token is of another app than the invitation.")
        await self._seat(invitation, player, None, distinct_name=name)

    async def join_as_new_player(self, code: str, address: str, name: str, retry_key: bytes) -> str:
        """For the console, which has no accounts: a guest joins, and gets a player's token to keep their games by."""
        invitation, name = await self.find(code, address), _guest_name(name)
        guest = _guest(code, name, address, retry_key)
        player_token = derive(PLAYER_TOKEN_PREFIX, guest, b"player")
        await self._seat(invitation, guest, name, player_token, distinct_name=name)
        return player_token

    async def _seat(
        self,
        invitation: StoredInvitation,
        joiner: Caller,
        guest: str | None,
        player_token: str | None = None,
        distinct_name: str | None = None,
    ) -> Joined:
        token, player = derive(TOKEN_PREFIX, joiner, f"join|{invitation.id}".encode()), joiner.player
        digest, card_set = digest_of(token), await self._card_set(invitation)
        async with self._database.connection() as connection, connection.transaction():
            invitation = await stored.locked(connection, invitation.id)
            seat = next((each.seat for each in invitation.taken if each.digest == digest), None)
            if seat is not None and invitation.status in ("open", "started"):
                return Joined(seat, token, invitation.game_id)
            if player and invitation.status == "open" and any(each.player_id == player.id for each in invitation.taken):
                raise Problem(409, "already_joined", "This player has already joined, from another device.")
            invitation.check_open()
            if distinct_name:
                invitation.check_name_is_free(distinct_name)
            if player or len(invitation.free_seats) == 1:
                # No player is erased or merged under this lock, so the game names none who is gone.
                await connection.execute(sql.read("log/take_append_lock"))
            if player and not await rows(connection, "invitations/player_stands", {"player": player.key}):
                raise unauthorized()
            seat, key = invitation.free_seats[0], player.key if player else None
            if guest and player_token:
                key, guest = await stored.add_player(connection, invitation.app, guest, player_token), None
            await stored.add_seat(connection, invitation.id, seat, digest=digest, player=key, guest=guest)
            invitation = await stored.start_if_full(connection, invitation.id, card_set)
        self._wake_bots(invitation)
        return Joined(seat, token, invitation.game_id)

    async def fill(self, host: Caller, code: str, address: str, bot: BotName) -> Invitation:
        """Asking again once the game has started changes nothing."""
        invitation = await self._hosted(host, code, address)
        if invitation.terms.dealing == "table":
            raise Refusal("bots_need_server_dealing", "A bot cannot hold real cards: `dealing` must be `server`.")
        card_set = await self._card_set(invitation)
        async with self._database.connection() as connection, connection.transaction():
            invitation = await stored.locked(connection, invitation.id)
            if invitation.status != "started":
                invitation.check_open()
                if all(each.bot for each in invitation.taken):
                    raise Refusal("nobody_joined", "Nobody has joined yet, so only bots would play.")
                await connection.execute(sql.read("log/take_append_lock"))
                for seat in (await stored.current(connection, invitation.id)).free_seats:
                    await stored.add_seat(connection, invitation.id, seat, bot=bot)
                await stored.start_if_full(connection, invitation.id, card_set)
                invitation = await stored.current(connection, invitation.id)
        self._wake_bots(invitation)
        return invitation.shown()

    async def free_seat(self, invitation_id: str, taken: TakenSeat) -> None:
        """If somebody else has the seat by now, they keep it."""
        async with self._database.connection() as connection, connection.transaction():
            invitation = await stored.locked(connection, invitation_id)
            invitation.check_open()
            if taken in invitation.taken:
                await rows(connection, "invitations/free_seat", {"invitation": invitation_id, "seat": taken.seat})

    async def where(self, **filters: object) -> list[StoredInvitation]:
        """It checks no permission."""
        async with self._database.connection() as connection:
            return await stored.find(connection, limit=MAX_LISTED, **filters)

    async def cancel(self, host: Caller, code: str, address: str) -> None:
        invitation = await self._hosted(host, code, address)
        async with self._database.connection() as connection, connection.transaction():
            invitation = await stored.locked(connection, invitation.id)
            if invitation.status == "started":
                raise Problem(409, "table_full", "The game has started. Its referee can abandon it.")
            await stored.close(connection, invitation, None)

    async def find(self, code: str, address: str) -> StoredInvitation:
        self._guesses.check(address)
        async with self._database.connection() as connection:
            found = await stored.find(connection, digest=stored.code_digest(code))
        self._guesses.check(address)  # again, for guesses that were sent all at once
        if not found:
            self._guesses.count_wrong(address)
            raise stored.no_such_invitation()
        return found[0]

    async def page(self, host: Caller, wanted: InvitationFilter) -> InvitationPage:
        app = None if host.role == "admin" else host.require_key("app", to="list invitations")
        async with self._database.connection() as connection:
            found = await stored.find(
                connection, app=app, status=wanted.status, after=wanted.after, limit=wanted.limit + 1
            )
        shown = found[: wanted.limit]
        return InvitationPage([each.listed() for each in shown], shown[-1].number if len(found) > len(shown) else None)

    async def _hosted(self, host: Caller, code: str, address: str) -> StoredInvitation:
        """The host may give its id in place of its code."""
        host.require_key("app", to="change an invitation")
        if UUID.fullmatch(code.lower()):
            async with self._database.connection() as connection:
                found = await stored.current(connection, code)
        else:
            found = await self.find(code, address)
        if not found.is_hosted_by(host):
            raise stored.no_such_invitation()
        return found

    async def _card_set(self, invitation: StoredInvitation) -> CardSet | None:
        """Read before the invitation is locked: joiners who wait for the lock may hold every other connection."""
        pin = invitation.terms.card_set
        return await self._card_sets.by_hash(pin.hash) if pin else None

    def _wake_bots(self, invitation: StoredInvitation) -> None:
        if invitation.game_id and any(each.bot for each in invitation.taken):
            self._games.wake_bots(invitation.game_id)


def _guest_name(given: str | None) -> str:
    if given is None:
        raise bad_field("name", "give a name, or send a player's token")
    name = clean_name(given)
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise bad_field("name", f"it must have from 1 to {MAX_NAME_LENGTH} visible characters")
    return name


def _guest(code: str, name: str, address: str, retry_key: bytes | None) -> Caller:
    """A guest has no credential, so their idempotency key is all that keeps a retry their own.

    One that is short enough to guess counts only from the same address.
    """
    secret = retry_key or os.urandom(32)
    scope = [plain(code), name, address if len(secret) < UNGUESSABLE_KEY_BYTES else None]
    return Caller("player", "guest", proof=sha256(msgspec.json.encode(scope) + secret).digest())
