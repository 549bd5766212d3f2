"""What the shared statistics need to know about Immunity."""

from domain import standard_cards
from domain.immunity.play import ImmunityPlay
from domain.immunity.state import ImmunityState
from domain.match.parts.statistics import StatisticsPart


class ImmunityStatistics(ImmunityPlay, StatisticsPart[ImmunityState]):
    gaining_draws = frozenset({"camp", "water"})
    plain_cards = tuple(dict.fromkeys(standard_cards.PACK))

    def card_traits(self, card: str) -> dict[str, str]:
        return {
            "type": "joker" if card == standard_cards.JOKER else "plain",
            "rank": standard_cards.rank_of(card),
            "suit": standard_cards.SUITS.get(standard_cards.suit_of(card) or "", "none"),
        }

    def standing(self, state: ImmunityState) -> list[int]:
        totals = state.totals(self.seats)
        if len(state.round_scores) == state.round:
            return totals
        return [total + area.round_score for total, area in zip(totals, state.areas, strict=True)]
