"""What a kind of command tells the runner, what its caller may ask for, and what comes of it."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from domain.match.events import Event
from domain.match.rules import Rules
from domain.match.viewer import Viewer
from domain.match.views import View
from service.access.callers import Caller
from service.games.commands.draft import Draft
from service.games.game import Game
from service.games.queries.chances import WinChances
from service.problems import Problem
from service.store.database import Database
from service.store.idempotency import IdempotencyKey


class CommandOptions(Struct, gc=False):
    """What a caller can ask of any command."""

    key: IdempotencyKey | None = None
    dry_run: bool = False
    with_view: bool = True


class CommandHandler:
    """Carries out one command. After a conflict its methods run again, on the game as it is then.

    With a long history or many decisions, `write` and `report` run on a copy of it in a worker process.
    So it must survive pickling, and what those two set on it is lost.
    """

    __slots__ = ()
    needs_history = False  # whether `write` reads `draft.history`
    prepares = False  # whether `prepare` is called
    notes: Sequence[str] = ()  # for whoever gave the command; `prepare` finds them
    decisions = 1  # about how many events `write` adds

    @property
    def expected_version(self) -> int | None:
        return None

    def authorize(self, caller: Caller, game: Game) -> int | None:
        """Refuse a caller who may not give the command. Return the seat that the answer is shown from, if any."""
        raise NotImplementedError

    def seats_tried(self, game: Game) -> Sequence[int]:
        """The seats whose moves it tries. Whether a move is refused can tell what is in their hands."""
        return ()

    async def prepare(self, database: Database, game: Game) -> None:
        """Read whatever else `write` needs."""

    def write(self, caller: Caller, draft: Draft) -> None:
        """Add the command's events to the draft, or refuse."""
        raise NotImplementedError

    def report(self, rules: Rules[Any], history: Sequence[Event], events: Sequence[Event]) -> Any:
        """For a command that needs history: whatever its answer takes from the events before it and its own."""

    async def refused(self, database: Database, caller: Caller, game: Game, problem: Problem) -> None:
        """Called once, when the rules or the expected version have refused the command and no attempt follows."""


class CommandResult(Struct):
    game: Game
    events: Sequence[Event]
    hashes: Sequence[bytes]
    viewer: Viewer
    view: View | None
    report: Any = None
    win_chances: WinChances | None = None  # for a referee's dry run of an undo, a correction or a waiver


def check_version(version: int, expected: int | None) -> None:
    if expected is not None and expected != version:
        raise Problem(409, "version_conflict", f"The game is at version {version}, not {expected}.", version=version)
