"""What every control command declares. The commands themselves are in `commands.py` and `motions.py`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, ClassVar

from msgspec import Meta

from domain.match.moves import Command

if TYPE_CHECKING:
    from domain.match.procedure import ControlStep

Version = Annotated[int, Meta(ge=1, le=1_000_000)]


class ControlCommand(Command, frozen=True):
    """A command that every game takes beside its moves. Its reason is a text, kept outside the log.

    The other layers ask its class how to treat it, and keep no list of commands.
    """

    record_format: ClassVar[int] = 3  # the oldest format of record that can hold it
    by_seat: ClassVar[bool] = False  # a seat gives it; otherwise the referee does
    needs_history: ClassVar[bool] = False  # `decide` reads the game's events, and is tried on a copy of the game
    allowed_when_full: ClassVar[bool] = False  # it is taken even when the log has reached its limit
    correctable: ClassVar[bool] = False  # a correction may drop it, or put a move in its place
    referee_undoes: ClassVar[bool] = False  # the seats cannot vote to undo or restore it
    permanent: ClassVar[bool] = False  # no undo takes it back
    ends_game: ClassVar[bool] = False  # it is a referee's way to end a game, which the console offers to take back
    settles_dispute: ClassVar[bool] = False  # of two copies of a game, the one with the later such command counts

    def decide(self, control: "ControlStep") -> None:
        """Refuse the command, or emit its facts. Unless it `needs_history`, refuse before the first fact."""
        raise NotImplementedError

    def sentence(self, seat: int | None, names: Sequence[str], title: str) -> str | None:
        """What the log says of it before the phrases of its facts, with no full stop. `title` is the game's."""
        return None
