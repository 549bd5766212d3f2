"""What a hand holds, or at a real table could hold: there a card drawn as `?` is named when it is shown."""

from collections import Counter
from collections.abc import Sequence

from domain.immunomon.state import ImmunomonState, deck_of
from domain.match.moves import UNNAMED
from domain.match.step import Step
from domain.message import message
from domain.refusal import Refusal


class Hand:
    __slots__ = ("held", "pile", "seat", "unnamed")

    def __init__(self, state: ImmunomonState, seat: int) -> None:
        self.seat = seat
        self.pile = state.piles[deck_of(seat)]  # the cards that are in the deck, or in the hand and unnamed
        self.held = state.areas[seat].hand
        self.unnamed = self.held.count(UNNAMED)

    def candidates(self) -> list[str]:
        return sorted({*self.held, *self.pile.cards()} - {UNNAMED} if self.unnamed else {*self.held})

    def _to_name(self, shown: Sequence[str]) -> list[str]:
        left, missing = self.held.copy(), []
        for card in shown:
            if card in left:
                left.remove(card)
            else:
                missing.append(card)
        return missing

    def could_show(self, shown: Sequence[str]) -> bool:
        missing = self._to_name(shown)
        if not missing or len(missing) > self.unnamed:
            return not missing
        unseen = self.pile.cards()
        return all(missing.count(card) <= unseen.count(card) for card in missing)

    def could_find(self, shown: Sequence[str]) -> list[str]:
        """The cards that the deck could give up once these have been shown from the hand."""
        if not self.pile.size:
            return []
        missing = self._to_name(shown)
        return sorted(Counter(self.pile.cards()) - Counter(missing) if missing else set(self.pile.cards()))

    def check(self, card: str) -> None:
        if card == UNNAMED or card not in self.held:
            if not self.unnamed:
                raise Refusal("card_not_held", "{Seat} does not hold {card}.", seat=self.seat, card=card)
            if self.pile.find(card) is None:
                version = self.pile.drawn_at.get(card)
                shown = message("the last was shown at version {drawn_at}", drawn_at=version)
                why = shown if version else message("no copy of it is left there")
                said = "{card} cannot have come from {seat}'s deck: {why}."
                raise Refusal("card_not_in_pile", said, card=card, seat=self.seat, why=why)

    def payment(self, card: str, cost: tuple[str, ...], step: Step) -> tuple[str, ...]:
        """The cost, or under a waiver as much of it as the hand is known to hold."""
        if self.could_show((card, *cost)):
            return cost
        why = "{card} costs {cost:card}, and the hand cannot pay that."
        step.refuse_unless_waived(Refusal("cost_not_held", why, card=card, cost=cost))
        return tuple((Counter(cost) & (Counter(self.held) - Counter([card]))).elements())

    def show(self, shown: Sequence[str], step: Step) -> None:
        for card in self._to_name(shown):
            # Secret, or others would learn that the hand held no named copy of this card.
            step.name(self.seat, deck_of(self.seat), card, secret=True)
