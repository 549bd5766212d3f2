"""`seat` is the seat that a fact is about. `by` is the seat whose card caused it."""

from typing import Literal

from msgspec import field
from msgspec.structs import replace

from domain.immunowars.cards import Kind
from domain.immunowars.effects import Instant
from domain.immunowars.tasks import Task
from domain.match.facts import Fact
from domain.match.moves import UNNAMED
from domain.match.viewer import Viewer

Cause = Literal["attack", "co_infection"]
Place = Literal["hand", "equipped", "vaccines", "resolving"]
Why = Literal["chosen", "forced", "used", "blocked", "cancelled", "broken", "died"]


class Bookkeeping(Fact, frozen=True):
    def seen_by(self, viewer: Viewer) -> Fact | None:
        return None


class Private(Fact, frozen=True):
    """Everyone knows that it happened, but only the seat knows the card."""

    seat: int
    card: str

    def seen_by(self, viewer: Viewer) -> Fact | None:
        return self if viewer.sees(self.seat) else replace(self, card=UNNAMED)


class AgendaChanged(Bookkeeping, tag="agenda_changed", frozen=True):
    keep: int  # how many of the old tasks stay, from the bottom
    tasks: tuple[Task, ...]


class Prepared(Fact, tag="prepared", frozen=True):
    hp: int
    atp: int


class DecksSplit(Fact, tag="decks_split", frozen=True):
    sizes: tuple[int, int]
    reshuffle: bool


class MassMutationBegan(Fact, tag="mass_mutation_began", frozen=True):
    turn: int


class OpeningTied(Fact, tag="opening_tied", frozen=True):
    seats: tuple[int, ...]


class StarterChosen(Fact, tag="starter_chosen", frozen=True):
    seat: int


class SetAside(Private, tag="set_aside", frozen=True):
    """The trap or event that was just drawn for an opening hand will go back into its deck."""

    deck: int


class PutBack(Fact, tag="put_back", frozen=True):
    seat: int
    count: int


class Awakened(Fact, tag="awakened", frozen=True):
    seat: int
    atp: int
    actions: int


class TurnEnded(Fact, tag="turn_ended", frozen=True):
    seat: int


class DeckChosen(Fact, tag="deck_chosen", frozen=True):
    seat: int
    deck: int
    action: bool  # whether the draw cost an action


class Peeked(Private, tag="peeked", frozen=True):
    deck: int


class TopDrawn(Private, tag="top_drawn", frozen=True):
    """The seat drew a card that a peek had already fixed, so there was no chance in it."""

    deck: int


class TopReleased(Bookkeeping, tag="top_released", frozen=True):
    """At a real table: a top card that nobody named is asked for again."""

    deck: int


class Unnamed(Fact, tag="unnamed", frozen=True):
    """At a real table: another seat has shown the card that this one reported in secret, so the report was wrong."""

    seat: int
    card: str
    deck: int | None  # set if the report was of a peek

    def seen_by(self, viewer: Viewer) -> Fact | None:
        return self if viewer.sees(self.seat) else None


class Sprung(Fact, tag="sprung", frozen=True):
    seat: int
    card: str
    kind: Kind


class Played(Fact, tag="played", frozen=True):
    """A card left the hand to be used. With the kind `bacteria` or `virus`, this is an attack on `target`."""

    seat: int
    card: str
    kind: Kind
    ability: int | None
    target: int | None
    atp: int

    def seen_by(self, viewer: Viewer) -> Fact:
        return replace(self, card=UNNAMED) if self.kind == "vaccine" and not viewer.sees(self.seat) else self


class Equipped(Fact, tag="equipped", frozen=True):
    seat: int
    card: str
    armour: int


class Activated(Fact, tag="activated", frozen=True):
    seat: int
    card: str
    ability: int
    target: int | None
    atp: int


class Discarded(Fact, tag="discarded", frozen=True, omit_defaults=True):
    seat: int
    card: str
    source: Place = field(name="from")
    why: Why
    copy: int = 1  # among equipped copies of the card, from the oldest


class Sold(Fact, tag="sold", frozen=True):
    seat: int
    card: str
    price: int
    buyer: int | None  # None for the discard pile


class Offered(Fact, tag="offered", frozen=True):
    seat: int
    card: str
    target: int
    price: int


class OfferClosed(Fact, tag="offer_closed", frozen=True):
    seat: int
    card: str
    target: int
    outcome: Literal["declined", "lapsed"]


class VaccineBlocked(Fact, tag="vaccine_blocked", frozen=True):
    seat: int
    card: str  # the infection
    vaccine: str
    cause: Cause
    source: int  # the seat that it would have come from


class Passed(Fact, tag="passed", frozen=True):
    seat: int
    card: str


class Infected(Fact, tag="infected", frozen=True):
    seat: int
    card: str
    infection: int  # numbers the infection cards in the order that they came into play
    ability: int
    timers: int | None  # None for chronic
    mutated: bool
    cause: Cause
    source: int


class SymptomsRolled(Fact, tag="symptoms_rolled", frozen=True):
    seat: int
    card: str
    infection: int | None  # None for an ability of any other card
    roll: int
    modifier: int
    heavy: bool


class CoInfectionRolled(Fact, tag="co_infection_rolled", frozen=True):
    seat: int
    card: str
    infection: int
    biohazard: int
    roll: int
    modifier: int
    caught: bool  # the roll was too low; a vaccine may still block it


class CountedDown(Fact, tag="counted_down", frozen=True):
    seat: int
    card: str
    infection: int
    timers: int | None  # how many are left


class TimersChanged(Fact, tag="timers_changed", frozen=True):
    seat: int
    card: str
    infection: int
    timers: int


class Recovered(Fact, tag="recovered", frozen=True):
    """The seat's timers on the infection ran out."""

    seat: int
    card: str
    infection: int


class Cured(Fact, tag="cured", frozen=True):
    seat: int
    card: str
    infection: int
    cure: str
    by: int | None


class NotAnswered(Fact, tag="not_answered", frozen=True):
    """The seat passed, and so lets the card take its course."""

    seat: int
    card: str


class Cancelled(Fact, tag="cancelled", frozen=True):
    seat: int
    card: str
    answer: str  # the Action Card that did it


class Redirected(Fact, tag="redirected", frozen=True):
    seat: int
    card: str
    answer: str
    target: int


class EffectBegan(Fact, tag="effect_began", frozen=True):
    """The seat put its timers on a card that is no infection."""

    seat: int
    card: str
    lasting: int  # numbers such cards in the order that they came into play
    ability: int
    timers: int | None  # None for chronic
    heavy: bool
    by: int


class LeftOnTable(Fact, tag="left_on_table", frozen=True):
    """The card has resolved, and is discarded only when no timers are left on it."""

    seat: int
    card: str
    lasting: int


class EffectCountedDown(Fact, tag="effect_counted_down", frozen=True):
    seat: int
    card: str
    lasting: int
    timers: int | None  # how many are left


class EffectEnded(Fact, tag="effect_ended", frozen=True):
    seat: int
    card: str
    lasting: int
    ended_by: str | None  # a card, or None if the timers ran out


class Damaged(Fact, tag="damaged", frozen=True):
    seat: int
    card: str
    by: int | None
    amount: int  # the HP really lost: never more than the seat had
    hp: int


class ArmourDamaged(Fact, tag="armour_damaged", frozen=True, omit_defaults=True):
    seat: int
    card: str
    by: int | None
    amount: int
    equipment: str
    armour: int
    copy: int = 1


class Healed(Fact, tag="healed", frozen=True):
    seat: int
    card: str
    amount: int
    hp: int


class AtpChanged(Fact, tag="atp_changed", frozen=True):
    seat: int
    card: str
    amount: int


class ActionsGained(Fact, tag="actions_gained", frozen=True):
    seat: int
    card: str
    amount: int


class EffectEntered(Fact, tag="effect_entered", frozen=True):
    """A result of a manual card, entered by hand. Its consequences follow as ordinary facts."""

    seat: int
    card: str
    effect: Instant
    amount: int
    target: int


class EntryFinished(Fact, tag="entry_finished", frozen=True):
    seat: int
    card: str


class Died(Fact, tag="died", frozen=True):
    seat: int
    card: str
    by: int | None


FACTS: tuple[type[Fact], ...] = (
    AgendaChanged,
    Prepared,
    DecksSplit,
    MassMutationBegan,
    OpeningTied,
    StarterChosen,
    SetAside,
    PutBack,
    Awakened,
    TurnEnded,
    DeckChosen,
    Peeked,
    TopDrawn,
    TopReleased,
    Unnamed,
    Sprung,
    Played,
    Equipped,
    Activated,
    Discarded,
    Sold,
    Offered,
    OfferClosed,
    VaccineBlocked,
    Passed,
    Infected,
    SymptomsRolled,
    CoInfectionRolled,
    CountedDown,
    TimersChanged,
    Recovered,
    Cured,
    NotAnswered,
    Cancelled,
    Redirected,
    EffectBegan,
    LeftOnTable,
    EffectCountedDown,
    EffectEnded,
    Damaged,
    ArmourDamaged,
    Healed,
    AtpChanged,
    ActionsGained,
    EffectEntered,
    EntryFinished,
    Died,
)
