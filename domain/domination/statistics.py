"""What the shared statistics need to know about Domination."""

from domain import standard_cards
from domain.domination import rounds
from domain.domination.cards import KIND_OF, SUIT_OF
from domain.domination.play import DominationPlay
from domain.domination.state import DominationState
from domain.match.parts.statistics import StatisticsPart


class DominationStatistics(DominationPlay, StatisticsPart[DominationState]):
    gaining_draws = frozenset({"piles", "hand"})
    playing_moves = frozenset({"keep", "take_discard"})
    plain_cards = tuple(dict.fromkeys(standard_cards.PACK))

    def card_traits(self, card: str) -> dict[str, str]:
        return {"type": KIND_OF[card], "rank": standard_cards.rank_of(card), "suit": SUIT_OF.get(card, "none")}

    def standing(self, state: DominationState) -> list[int]:
        totals = state.totals(self.seats)
        if len(state.round_scores) == state.round or state.ended == "time":
            return totals
        return [total + points for total, points in zip(totals, rounds.round_scores(state.areas), strict=True)]
