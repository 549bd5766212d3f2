from collections.abc import Mapping, Sequence
from sys import intern

from msgspec import Struct

from domain.match.chance import SeededDealer
from domain.match.commands import Setup
from domain.match.match import Match
from domain.match.views import Player
from service.access.callers import Caller, shut_out, unauthorized
from service.problems import Problem, forbidden, no_such_game


class Game(Struct):
    """A game in memory: its match, and what stands beside the log."""

    id: str
    app: str
    secret: bytes
    dealer: SeededDealer
    match: Match
    head: bytes  # the hash of its last event
    created_at: str
    players: Sequence[Player]
    tokens: dict[str, bytes]  # each holder's digest
    reasons: dict[int, str]  # of the open proposals
    contested: int = 0  # above zero while other servers have lately written to it
    match_bytes: int = 0  # for the cache: what its match took when that was last measured, and when that was
    measured_at: int = 0

    @property
    def names(self) -> list[str]:
        return [player.name for player in self.players]

    def check_access(self, caller: Caller) -> None:
        check_access(caller, self.id, self.app, self.tokens)


class Access(Struct, frozen=True):
    """Who could read a game at some moment."""

    game_id: str
    app: str
    tokens: Mapping[str, bytes]

    def admits(self, caller: Caller) -> bool:
        try:
            check_access(caller, self.game_id, self.app, self.tokens)
        except Problem:
            return False
        return True


def check_access(caller: Caller, game_id: str, app: str, tokens: Mapping[str, bytes]) -> None:
    if caller.game is not None:
        if caller.game != game_id:
            raise forbidden("This token is for another game.")
        if tokens.get(caller.actor, b"") != caller.digest and not caller.is_share:
            raise shut_out() if caller.player else unauthorized()
    elif caller.role == "analyst":
        raise forbidden("An analyst's key reads statistics, not games.")
    elif caller.role != "admin" and caller.app != app:
        raise no_such_game()


def token_digests(stored: Mapping[str, str] | None) -> dict[str, bytes]:
    return {intern(holder): bytes.fromhex(digest) for holder, digest in (stored or {}).items()}


def players_of(setup: Setup, texts: Mapping[str, str]) -> list[Player]:
    return [player_at(seat, texts, bot) for seat, bot in enumerate(setup.bots or [None] * setup.seats)]


def name_at(seat: int, texts: Mapping[str, str]) -> str:
    name = texts.get(f"name:{seat}")
    return f"Erased player {seat}" if name is None else name


def player_at(seat: int, texts: Mapping[str, str], bot: str | None) -> Player:
    """`texts` are those of the creation event, less any that have been erased."""
    return Player(texts.get(f"id:{seat}"), name_at(seat, texts), bot)
