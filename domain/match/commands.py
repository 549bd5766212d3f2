"""The control commands, which every game takes beside its moves. Their reasons are texts, kept outside the log."""

from typing import Annotated, Any, Literal

from msgspec import Meta

from domain.cardsets.base import CardSetPin
from domain.match.moves import Command, SeatNumber

Version = Annotated[int, Meta(ge=1, le=1_000_000)]
Points = Annotated[int, Meta(ge=-100_000, le=100_000)]
Place = Annotated[int, Meta(ge=1, le=100)]
TurnSeconds = Annotated[int, Meta(ge=1, le=30 * 86_400)]
Dealing = Literal["server", "table"]
Holder = Annotated[str, Meta(pattern=r"^(referee|spectator|seat:(0|[1-9][0-9]?))$(?!\n)")]


class ControlCommand(Command, frozen=True):
    pass


class Setup(ControlCommand, tag="create", frozen=True):
    """All that is fixed when a game is created. Options are stored with every default filled in."""

    id: str
    game: str
    rules_version: int
    seats: int
    dealing: Dealing
    options: dict[str, Any]
    commitment: str
    card_set: CardSetPin | None = None
    bots: tuple[str | None, ...] = ()  # per seat, the bot that plays it; empty when none does
    turn_s: TurnSeconds | None = None  # the time for each move, if the game has a clock


class Resign(ControlCommand, tag="resign", frozen=True):
    pass


class Undo(ControlCommand, tag="undo", frozen=True):
    to_version: Version


class Correct(ControlCommand, tag="correction", frozen=True):
    """Takes play back to before the first mended entry. The moves played again follow as events."""

    to_version: Version


class ProposeUndo(ControlCommand, tag="propose_undo", frozen=True):
    to_version: Version


class ProposeRemoval(ControlCommand, tag="propose_removal", frozen=True):
    target: SeatNumber


class ProposeForfeit(ControlCommand, tag="propose_forfeit", frozen=True):
    """What a `Forfeit` moves in a game that wants the players' consent. It is never given as a command."""

    targets: tuple[SeatNumber, ...]


class ProposeHouseRules(ControlCommand, tag="propose_house_rules", frozen=True):
    changes: dict[str, Any]


class Vote(ControlCommand, tag="vote", frozen=True):
    proposal: Version
    accept: bool


class Withdraw(ControlCommand, tag="withdrawal", frozen=True):
    """The referee, who has no vote, takes back a proposal of their own."""

    proposal: Version


class Pause(ControlCommand, tag="pause", frozen=True):
    pass


class Resume(ControlCommand, tag="resume", frozen=True):
    pass


class Rule(ControlCommand, tag="ruling", frozen=True):
    about_version: Version


class Adjust(ControlCommand, tag="adjustment", frozen=True):
    target: SeatNumber
    points: Points


class Abandon(ControlCommand, tag="abandon", frozen=True):
    pass


class Finish(ControlCommand, tag="finish", frozen=True):
    """Time is called: the round in play is scored as it lies, and the standing decides."""


class Forfeit(ControlCommand, tag="forfeit", frozen=True):
    target: SeatNumber


class Claim(ControlCommand, tag="claim", frozen=True):
    """A seat says that `target` has run out of time, and so forfeits."""

    target: SeatNumber


class Void(ControlCommand, tag="void", frozen=True):
    pass


class EnterResult(ControlCommand, tag="result", frozen=True):
    """For a game of which nothing else is known. What the table did not write down is empty, or None."""

    scores: tuple[Points, ...]
    places: tuple[Place, ...]
    winners: tuple[SeatNumber, ...] | None


class ReplaceToken(ControlCommand, tag="replace_token", frozen=True):
    holder: Holder


class Erase(ControlCommand, tag="erasure", frozen=True):
    """Tells readers of the log why the texts of this seat's player are gone."""

    target: SeatNumber


Motion = ProposeUndo | ProposeRemoval | ProposeForfeit | ProposeHouseRules
SEAT_COMMANDS = (Resign, Claim, ProposeUndo, ProposeHouseRules, Vote)
COMMANDS: tuple[type[ControlCommand], ...] = (
    *SEAT_COMMANDS,
    Setup,
    Undo,
    Correct,
    ProposeRemoval,
    Withdraw,
    Pause,
    Resume,
    Rule,
    Adjust,
    Abandon,
    Finish,
    Forfeit,
    Void,
    EnterResult,
    ReplaceToken,
    Erase,
)
