"""The commands that every game takes beside its moves. Their reasons are texts, kept outside the log."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from domain.match.moves import Order, SeatNumber

Version = Annotated[int, Meta(ge=1, le=1_000_000)]
Points = Annotated[int, Meta(ge=-100_000, le=100_000)]
Dealing = Literal["server", "table"]
Holder = Annotated[str, Meta(pattern=r"^(referee|spectator|seat:(0|[1-9][0-9]?))$(?!\n)")]


class CardSetPin(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    version: int
    hash: str


class Command(Order, frozen=True):
    pass


class Setup(Command, tag="create", frozen=True):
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


class Resign(Command, tag="resign", frozen=True):
    pass


class Undo(Command, tag="undo", frozen=True):
    to_version: Version


class Correct(Command, tag="correction", frozen=True):
    """Takes play back to before the first mended entry. The moves played again follow as events."""

    to_version: Version


class ProposeUndo(Command, tag="propose_undo", frozen=True):
    to_version: Version


class ProposeRemoval(Command, tag="propose_removal", frozen=True):
    target: SeatNumber


class ProposeHouseRules(Command, tag="propose_house_rules", frozen=True):
    changes: dict[str, Any]


class Vote(Command, tag="vote", frozen=True):
    proposal: Version
    accept: bool


class Pause(Command, tag="pause", frozen=True):
    pass


class Resume(Command, tag="resume", frozen=True):
    pass


class Rule(Command, tag="ruling", frozen=True):
    about_version: Version


class Adjust(Command, tag="adjustment", frozen=True):
    target: SeatNumber
    points: Points


class Abandon(Command, tag="abandon", frozen=True):
    pass


class ReplaceToken(Command, tag="replace_token", frozen=True):
    holder: Holder


class Erase(Command, tag="erasure", frozen=True):
    """Tells readers of the log why the texts of this seat's player are gone."""

    target: SeatNumber


Motion = ProposeUndo | ProposeRemoval | ProposeHouseRules
SEAT_COMMANDS = (Resign, ProposeUndo, ProposeHouseRules, Vote)
COMMANDS: tuple[type[Command], ...] = (
    *SEAT_COMMANDS,
    Setup,
    Undo,
    Correct,
    ProposeRemoval,
    Pause,
    Resume,
    Rule,
    Adjust,
    Abandon,
    ReplaceToken,
    Erase,
)
