"""Carries out a control command for a caller."""

from domain.match.commands import ReplaceToken, Void
from domain.match.control import ControlCommand
from domain.match.decide import MAX_EVENTS
from service.access.callers import Caller, derive_token, digest_of
from service.games.commands.draft import Draft
from service.games.commands.handler import CommandHandler, CommandResult
from service.games.commands.moves import acting_seat, shown_from
from service.games.game import Game
from service.games.queries.copies import notes_on_voiding
from service.problems import bad_field, forbidden
from service.store.database import Database

TOKENS_PAST_LIMIT = 1_000  # how many a full game's own referee may replace; a key may always


class ControlHandler(CommandHandler):
    """`seat` is the one that a key or a scorekeeper says that it acts for."""

    def __init__(
        self,
        command: ControlCommand,
        seat: int | None,
        reason: str | None,
        version: int | None,
        played_at: str | None = None,
    ) -> None:
        self.command, self.needs_history = command, command.needs_history
        self._asked_seat, self._reason, self._version = seat, reason, version
        self._played_at, self.prepares = played_at, isinstance(command, Void)
        self._seat: int | None = None

    @property
    def expected_version(self) -> int | None:
        return self._version

    def authorize(self, caller: Caller, game: Game) -> int | None:
        if self.command.by_seat:
            self._seat = acting_seat(caller, game, self._asked_seat)
            if self._seat is None:
                raise bad_field("seat", "the scorekeeper must say which seat this is for")
            return shown_from(caller, self._seat)
        caller.require_referee("do this")
        if isinstance(self.command, ReplaceToken) and caller.role == "referee":
            _check_referee_may_replace(caller, self.command.holder, game)
        return None

    async def prepare(self, database: Database, game: Game) -> None:
        self.notes = await notes_on_voiding(database, game)

    def write(self, caller: Caller, draft: Draft) -> None:
        texts = {"reason": self._reason} if self._reason else None
        event = draft.add(self._seat, self.command, caller.actor, texts, self._played_at)
        if isinstance(self.command, ReplaceToken):
            token = derive_token(caller, draft.game.secret, self.command.holder, event.version)
            draft.side_writes.tokens = {self.command.holder: digest_of(token)}


def _check_referee_may_replace(caller: Caller, holder: str, game: Game) -> None:
    # Whoever stole this token could lock the referee out, and a retry of the request could not get in.
    if holder == "referee" and caller.game is not None:
        raise forbidden("The referee's token cannot replace itself: that takes a key.")
    if caller.game is not None and game.match.version >= MAX_EVENTS + TOKENS_PAST_LIMIT:
        raise forbidden("This game is past its limit of events, so replacing a token takes a key.")
    # With a seat's token the referee could read its hand with no look logged.
    if holder.startswith("seat:") and game.match.rules.hidden_cards:
        raise forbidden("In a game with hidden cards, only the app's key or an admin's replaces a seat's token.")


def replaced_token(caller: Caller, result: CommandResult, holder: str) -> str:
    return derive_token(caller, result.game.secret, holder, result.events[0].version)
