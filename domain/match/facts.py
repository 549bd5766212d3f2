"""What an event caused. State folds from facts alone, so a later fix of the rules rewrites no old game."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from domain.match.motions import Motion
from domain.match.moves import UNNAMED
from domain.match.viewer import Viewer

Leaving = Literal["resigned", "removed", "forfeited"]


class Fact(Struct, tag_field="type", frozen=True, forbid_unknown_fields=True):
    """Each subclass sets a fixed `tag`, and holds only strings, whole numbers, booleans and lists of them."""

    def seen_by(self, viewer: Viewer) -> "Fact | None":
        """What that viewer may know of this fact while the game is in play; None for nothing."""
        return self


class Shuffled(Fact, tag="shuffled", frozen=True):
    """A pile holds these cards (sorted: the order they will come in is the dealer's)."""

    pile: str
    size: int
    cards: tuple[str, ...]

    def seen_by(self, viewer: Viewer) -> Fact:
        return replace(self, cards=())  # a pile's cards would show, by elimination, what is in the hands


class Drawn(Fact, tag="drawn", frozen=True, omit_defaults=True):
    """Chance took this card from a pile."""

    seat: int
    pile: str
    card: str
    to: str
    copy: int = 1
    secret: bool = False
    bottom: bool = False
    opening: bool = False

    def seen_by(self, viewer: Viewer) -> Fact:
        hidden = self.secret and not viewer.sees(self.seat)
        return replace(self, card=UNNAMED if hidden else self.card, copy=1)


class Taken(Fact, tag="taken", frozen=True):
    """A known card left a pile with no chance involved."""

    seat: int
    pile: str
    card: str
    to: str


class Named(Fact, tag="named", frozen=True):
    """At a real table, a card that was drawn unnamed turned out to be this one."""

    seat: int
    pile: str
    card: str
    secret: bool

    def seen_by(self, viewer: Viewer) -> Fact | None:
        # Others must not even see that it happened: they would learn that the seat held no named copy of the card.
        return self if viewer.sees(self.seat) else None


class Rolled(Fact, tag="rolled", frozen=True):
    seat: int
    sides: int
    value: int
    why: str


class TurnBegan(Fact, tag="turn_began", frozen=True):
    seat: int
    turn: int  # counted from 1 over the whole game


class RoundScored(Fact, tag="round_scored", frozen=True):
    round: int
    scores: tuple[int, ...]


class ScoreAdjusted(Fact, tag="score_adjusted", frozen=True):
    seat: int
    points: int


class SeatLeft(Fact, tag="seat_left", frozen=True):
    seat: int
    how: Leaving


class Finished(Fact, tag="finished", frozen=True):
    winners: tuple[int, ...]


class Abandoned(Fact, tag="abandoned", frozen=True):
    cause: Literal["referee", "turn_cap"]


class Waived(Fact, tag="waived", frozen=True):
    """The move broke a rule, and the referee let it stand. `code` is the refusal that it would have had."""

    code: str


class TimeCalled(Fact, tag="time_called", frozen=True):
    pass


class ResultEntered(Fact, tag="result_entered", frozen=True, omit_defaults=True):
    """`scores` or `places` is empty if it was not written down. Scores replace the adjustments made so far."""

    scores: tuple[int, ...]
    places: tuple[int, ...]
    exact_scores: tuple[str | None, ...] = ()  # where `scores` had to be rounded, or has 0 for a blank
    unfinished: tuple[int, ...] = ()
    disqualified: tuple[int, ...] = ()
    overrides_scores: bool = False  # the places or winners stand, though the scores say otherwise


class Voided(Fact, tag="voided", frozen=True):
    """The game counts nowhere, however far it got."""


class Procedure(Fact, frozen=True):
    """A fact about how the game is run, not about the table. No undo takes one back."""


class Undone(Procedure, tag="undone", frozen=True):
    to_version: int
    voids: tuple[int, ...]
    restores: tuple[int, ...]


class Reseeded(Procedure, tag="reseeded", frozen=True):
    """The game was over, so its seed was public. What is still undrawn is dealt from a new one."""

    commitment: str


class Proposed(Procedure, tag="proposed", frozen=True):
    proposal: int
    seat: int | None
    motion: Motion
    voters: tuple[int, ...]


class Voted(Procedure, tag="voted", frozen=True):
    proposal: int
    seat: int
    accept: bool


class ProposalClosed(Procedure, tag="proposal_closed", frozen=True):
    proposal: int
    outcome: Literal["accepted", "rejected", "lapsed"]


class Paused(Procedure, tag="paused", frozen=True):
    pass


class Resumed(Procedure, tag="resumed", frozen=True):
    pass


class Ruled(Procedure, tag="ruled", frozen=True):
    about_version: int


class TokenReplaced(Procedure, tag="token_replaced", frozen=True):
    holder: str


class PlayerErased(Procedure, tag="player_erased", frozen=True):
    seat: int


# Every fact above. No game's is among them, as a game imports this module first.
SHARED_FACTS: tuple[type[Fact], ...] = tuple(
    kind for kind in (*Fact.__subclasses__(), *Procedure.__subclasses__()) if kind is not Procedure
)
