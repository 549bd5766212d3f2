"""Keys and tokens. Only their digests are stored."""

import hmac
from base64 import urlsafe_b64encode
from hashlib import sha256
from typing import Literal

from msgspec import Struct

from service.problems import Problem, forbidden

ADMIN_APP = "00000000-0000-0000-0000-000000000000"  # the app of the games that admins create or simulate
KEY_PREFIX = "tlk_"
TOKEN_PREFIX = "tlt_"
PLAYER_TOKEN_PREFIX = TOKEN_PREFIX + "player_"

KeyRole = Literal["admin", "app", "referee", "analyst"]


class CallingPlayer(Struct, frozen=True, gc=False):
    key: str  # the database's own id
    app: str
    id: str  # the app's
    token_digest: bytes


class AppScope(Struct, frozen=True, gc=False):
    """The idempotency scope that an app's `app` keys share."""

    secret: bytes
    had_own_scope: bool  # the key may have stored requests before there was one


class Caller(Struct, frozen=True, gc=False):
    """On a route of one of their games a player's token is that seat. Elsewhere its role is `player`.

    A key that came of a rotation has the `proof` of the key that it replaced.
    """

    role: Literal["admin", "app", "referee", "analyst", "seat", "spectator", "player"]
    actor: str  # as events name it; for a token, also its holder
    digest: bytes = b""
    proof: bytes = b""  # a secret made from the credential, which its stored digest does not give away
    app: str | None = None  # set for a key
    game: str | None = None  # set for a game's token
    seat: int | None = None
    player: CallingPlayer | None = None  # set for a player's token
    app_scope: AppScope | None = None  # set for an `app` key
    shared_proof: bytes | None = None  # for one request, which any of the app's keys may retry

    @property
    def request_proof(self) -> bytes:
        """What this request's idempotency key, and any credential that it issues, are made from."""
        return self.shared_proof or self.proof

    @property
    def own_digest(self) -> bytes:
        """Of the credential that was sent. In a seat, a player's `digest` is that of the seat's token."""
        return self.digest if self.player is None else self.player.token_digest

    @property
    def is_referee(self) -> bool:
        return self.role in ("admin", "app", "referee")

    @property
    def is_share(self) -> bool:
        return self.actor.startswith("share:")

    @property
    def is_revocable(self) -> bool:
        """Whether it can stop working with no event in a game, so that it must be looked up again now and then."""
        return self.game is None or self.is_share or self.player is not None

    def require_key(self, *roles: KeyRole, to: str) -> str:
        """The caller's app, if it holds a key of one of these roles or an admin's."""
        if self.app is None or (self.role != "admin" and self.role not in roles):
            raise forbidden(f"It takes a key with the role {' or '.join(('admin', *roles))} to {to}.")
        return self.app

    def require_referee(self, to: str) -> None:
        if not self.is_referee:
            raise forbidden(f"Only the referee may {to}.")


def unauthorized(detail: str = "This key or token is unknown, or has been revoked or replaced.") -> Problem:
    return Problem(401, "unauthorized", detail)


def shut_out() -> Problem:
    return forbidden("This seat's token has been replaced, so only the new one opens the seat.")


def digest_of(credential: str) -> bytes:
    return sha256(credential.encode()).digest()


def proof_of(credential: str) -> bytes:
    return sha256(b"proof|" + credential.encode()).digest()


def mask(secret: bytes, proof: bytes, row_id: str) -> bytes:
    """Hides a 32-byte secret in that row from anyone without the proof. Masking it again gives it back."""
    pad = hmac.digest(proof, f"mask|{row_id}".encode(), "sha256")
    return bytes(a ^ b for a, b in zip(secret, pad, strict=True))


def derive(prefix: str, caller: Caller, label: bytes) -> str:
    """A new credential. It can be made again for a retry by the same caller, and by nobody else."""
    return prefix + urlsafe_b64encode(hmac.digest(caller.request_proof, label, "sha256")).decode().rstrip("=")


def derive_token(caller: Caller, game_secret: bytes, holder: str, version: int) -> str:
    return derive(TOKEN_PREFIX, caller, game_secret + f"|token|{holder}|{version}".encode())


def token_holders(seats: int) -> list[str]:
    return [*(f"seat:{seat}" for seat in range(seats)), "referee", "spectator"]
