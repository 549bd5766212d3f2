"""A card on the battlefield is called by its id, and a further copy of it by `id#2`, `id#3` and so on."""

from collections.abc import Callable
from typing import Annotated, ClassVar, Self

from msgspec import Meta, field
from msgspec.structs import replace

from domain.cardsets.base import Slug
from domain.cardsets.effects import Amount
from domain.immunomon.effects import DieFace
from domain.match.moves import CardMove, CardName, Move

Word = Annotated[str, Meta(min_length=1, max_length=64)]


class _UnitMove(Move, frozen=True):
    unit_fields: ClassVar[tuple[str, ...]] = ("card", "target")

    def map_cards(self, change: Callable[[str], str]) -> Self:
        changed = {}
        for name in self.unit_fields:
            if (text := getattr(self, name)) is not None:
                mapped = _map_unit(text, change) if "#" in text else change(text)
                if mapped != text:
                    changed[name] = mapped
        return replace(self, **changed) if changed else self


def _map_unit(text: str, change: Callable[[str], str]) -> str:
    card, mark, copy = text.rpartition("#")
    copy = copy.strip()
    if not (mark and copy.isascii() and copy.isdecimal()):
        return change(text)
    return change(card) if int(copy) == 1 else f"{change(card)}#{int(copy)}"


class ChooseDeck(Move, tag="choose_deck", frozen=True):
    """Take your own copy of one of the set's player decks."""

    deck: Word


class PickNumber(Move, tag="pick_number", frozen=True):
    """Pick the face of the die on which you draw more."""

    number: DieFace


class Play(_UnitMove, tag="play", frozen=True):
    """Play a card from your hand, paying its cost. `from` is the precursor that it replaces."""

    unit_fields = ("card", "target", "precursor")
    card: CardName
    target: CardName | None = None
    precursor: CardName | None = field(default=None, name="from")


class Attack(_UnitMove, tag="attack", frozen=True):
    """Tap a card of your army to hit an enemy."""

    card: CardName
    target: CardName


class Use(_UnitMove, tag="use", frozen=True):
    """Tap a card of your army for one of its abilities. A manual card is used without `ability`."""

    card: CardName
    ability: Word | None = None
    target: CardName | None = None


class Offensive(Move, tag="offensive", frozen=True):
    """Play the next card of the pathogen deck."""


class EndTurn(Move, tag="end_turn", frozen=True):
    """End the main phase. Decks are shuffled, and the pathogens attack."""


class Defend(_UnitMove, tag="defend", frozen=True):
    """Tap a defender to take the attack of one enemy."""

    card: CardName
    target: CardName


class EndDefence(Move, tag="end_defence", frozen=True):
    """Defend no further, and take the attacks."""


class DiscardCard(CardMove, tag="discard", frozen=True):
    """Discard a card of your hand, face up, because an effect says so."""


class EnterEffect(_UnitMove, tag="enter_effect", frozen=True):
    """Enter one effect of a manual card. `amount` is the effect's amount, count or number."""

    unit_fields = ("target",)
    free_fields = ("amount", "trait")
    effect: Word
    amount: Amount | None = None
    trait: Slug | None = None
    target: CardName | None = None


class EndEffects(Move, tag="end_effects", frozen=True):
    """Say that the manual card does nothing more."""


MOVES = (
    *(ChooseDeck, PickNumber, Play, Attack, Use, Offensive, EndTurn),
    *(Defend, EndDefence, DiscardCard, EnterEffect, EndEffects),
)
