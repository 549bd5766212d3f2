"""What the statistics that all games share need to know about one game."""

from abc import abstractmethod
from typing import Any, ClassVar

from domain.cardsets.base import Card
from domain.match.parts.play import PlayPart, S


class StatisticsPart(PlayPart[S]):
    gaining_draws: ClassVar[frozenset[str]]  # the values of `Drawn.to` that give the seat the card
    peeking_draws: ClassVar[frozenset[str]] = frozenset()  # the values that only show a card, to be taken later
    # Cards that one seat gets with no decision between them count as one draw. For that, their number must not depend
    # on what comes. These two say where it does.
    single_draws: ClassVar[frozenset[str]] = frozenset()  # the values whose cards take effect one by one
    redrawn_cards: ClassVar[frozenset[str]] = frozenset()  # the cards that fill no place, so that another is drawn
    playing_moves: ClassVar[frozenset[str]] = frozenset({"play"})  # the types of move that count as playing their card
    eliminating_facts: ClassVar[frozenset[str]] = frozenset()  # the types of fact that put their `seat` out of the game
    rolls_dice: ClassVar[bool] = False  # if so, the game has the statistic `dice-fairness`
    plain_cards: ClassVar[tuple[str, ...]] = ()  # in a game with no card set, what the table `cards` lists
    chooses_decks: ClassVar[bool] = False  # if so, `deck_chosen` says which, and statistics take `by=deck`
    cost_unit: ClassVar[str] = ""  # what `card_cost` counts

    @abstractmethod
    def card_traits(self, card: str) -> dict[str, str]:
        """What statistics can group the card by: `type`, and `rank` and `suit` where it has them."""

    def blank_card(self, card: Any) -> Card | None:
        """A card that does nothing, to stand in for this one in `tablelog worth`. It keeps the id and the copies.

        A `text` other than the card's is shown as a note beside the worth.
        """
        return None

    @classmethod
    def card_cost(cls, card: Any) -> int | None:
        """The least that using the card costs; None for one that no seat chooses to play."""
        return None

    def set_aside_in_opening(self) -> frozenset[str]:
        """The cards that go back when they come in an opening deal, for another to be drawn in their place."""
        return frozenset()

    def deck_chosen(self, state: S, seat: int) -> str | None:
        return None

    def standing(self, state: S) -> list[int]:
        """How each seat is doing right now, higher being better: for charts and comebacks."""
        return [round(merit) for merit in self.win_rule.merits(state.totals(self.seats))]
