"""What the shared statistics need to know about Immunity."""

from domain import standard_cards
from domain.immunity.play import ImmunityPlay
from domain.immunity.state import ImmunityState
from domain.match.parts.statistics import StatisticsPart


class ImmunityStatistics(ImmunityPlay, StatisticsPart[ImmunityState]):
    gaining_draws = frozenset({"camp", "water"})
    redrawn_cards = frozenset({standard_cards.JOKER})
    plain_cards = tuple(dict.fromkeys(standard_cards.PACK))
    card_traits = staticmethod(standard_cards.card_traits)

    def standing(self, state: ImmunityState) -> list[int]:
        totals = state.totals(self.seats)
        if len(state.round_scores) == state.round:
            return totals
        return [total + area.round_score for total, area in zip(totals, state.areas, strict=True)]
