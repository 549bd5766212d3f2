"""`card` and `by` are ids of cards. `unit` is a card's name on the battlefield, such as `neutrophil#2`."""

from typing import Literal

from domain.immunomon.options import Difficulty
from domain.match.facts import Fact

Phase = Literal["decks", "deal", "numbers", "roll", "draw", "main", "shuffle", "defence", "attack"]
Due = Literal["draw", "discard", "pathogen", "effects"]
Cause = Literal["rules", "roll", "own_number", "offensive", "card"]


class DeckChosen(Fact, tag="deck_chosen", frozen=True):
    seat: int
    deck: str


class NumberPicked(Fact, tag="number_picked", frozen=True):
    seat: int
    number: int


class HouseRulesAdopted(Fact, tag="house_rules_adopted", frozen=True):
    """All the options as they now stand."""

    difficulty: Difficulty
    hp: int
    pathogen_numbers: tuple[int, ...]
    opening_hand: int
    draw: int
    lucky_draw: int
    shared_numbers: bool
    flexible: bool


class PhaseBegan(Fact, tag="phase_began", frozen=True):
    phase: Phase


class Owed(Fact, tag="owed", frozen=True, omit_defaults=True):
    """Before play goes on, the seat must draw, discard, play pathogens or enter a manual card's effects."""

    seat: int
    what: Due
    count: int
    cause: Cause
    card: str = ""
    unit: str = ""


class Played(Fact, tag="played", frozen=True, omit_defaults=True):
    seat: int
    card: str
    paid: tuple[str, ...] = ()
    precursor: str = ""
    target: str = ""


class Deployed(Fact, tag="deployed", frozen=True):
    seat: int
    card: str
    unit: str
    tapped: bool


class Used(Fact, tag="used", frozen=True, omit_defaults=True):
    seat: int
    card: str
    unit: str
    ability: str = ""
    target: str = ""


class Discarded(Fact, tag="discarded", frozen=True):
    seat: int
    card: str


class WentOnOffensive(Fact, tag="went_on_offensive", frozen=True):
    seat: int
    turn: int
    first: bool  # of the whole game


class PathogenEntered(Fact, tag="pathogen_entered", frozen=True):
    card: str
    unit: str
    tapped: bool
    cause: Cause


class Attacked(Fact, tag="attacked", frozen=True):
    seat: int
    card: str
    unit: str
    target: str


class Defended(Fact, tag="defended", frozen=True):
    seat: int
    card: str
    unit: str
    target: str


class PathogenAttacked(Fact, tag="pathogen_attacked", frozen=True, omit_defaults=True):
    """A pathogen or a captured card took its turn against this seat: at `target`, or else at its HP."""

    seat: int
    card: str
    unit: str
    target: str = ""


class Wounded(Fact, tag="wounded", frozen=True):
    """Each of these cards took `amount` damage."""

    units: tuple[str, ...]
    amount: int
    by: str


class Mended(Fact, tag="mended", frozen=True):
    unit: str
    amount: int


class CardDefeated(Fact, tag="card_defeated", frozen=True):
    card: str
    unit: str
    enemy: bool
    by: str


class Hurt(Fact, tag="hurt", frozen=True):
    """`amount` is the HP really lost, which is no more than the seat had."""

    seat: int
    amount: int
    hp: int
    by: str


class Healed(Fact, tag="healed", frozen=True):
    seat: int
    amount: int
    hp: int
    full_hp: int
    by: str


class SeatDefeated(Fact, tag="seat_defeated", frozen=True):
    seat: int
    by: str


class Strengthened(Fact, tag="strengthened", frozen=True):
    units: tuple[str, ...]
    amount: int
    lasting: bool  # or only until the turn ends


class Tapped(Fact, tag="tapped", frozen=True):
    units: tuple[str, ...]


class Untapped(Fact, tag="untapped", frozen=True):
    unit: str


class Repelled(Fact, tag="repelled", frozen=True):
    card: str
    unit: str


class ShuffleDue(Fact, tag="shuffle_due", frozen=True):
    """The seat's deck is shuffled in the shuffle phase, with these cards from its discards."""

    seat: int
    cards: tuple[str, ...]


class NumberAdded(Fact, tag="number_added", frozen=True):
    number: int
    by: str


class NumberRemoved(Fact, tag="number_removed", frozen=True):
    number: int
    by: str


class Infected(Fact, tag="infected", frozen=True):
    seat: int
    card: str
    unit: str
    by: str


class Captured(Fact, tag="captured", frozen=True):
    seat: int
    card: str
    unit: str
    by: str


class EffectEntered(Fact, tag="effect_entered", frozen=True, omit_defaults=True):
    """A player, not the card set, said that this manual card has this effect."""

    seat: int
    card: str
    effect: str
    amount: int = 0
    trait: str = ""
    target: str = ""


class EffectsEnded(Fact, tag="effects_ended", frozen=True):
    seat: int
    card: str


FACTS = (
    *(DeckChosen, NumberPicked, HouseRulesAdopted, PhaseBegan, Owed, Played, Deployed, Used, Discarded),
    *(WentOnOffensive, PathogenEntered, Attacked, Defended, PathogenAttacked, Wounded, Mended, CardDefeated),
    *(Hurt, Healed, SeatDefeated, Strengthened, Tapped, Untapped, Repelled, ShuffleDue),
    *(NumberAdded, NumberRemoved, Infected, Captured, EffectEntered, EffectsEnded),
)
