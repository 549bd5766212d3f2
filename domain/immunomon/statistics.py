"""What the shared statistics need to know about Immunomon."""

from domain.immunomon.play import ImmunomonPlay
from domain.immunomon.state import ImmunomonState
from domain.match.parts.statistics import StatisticsPart


class ImmunomonStatistics(ImmunomonPlay, StatisticsPart[ImmunomonState]):
    gaining_draws = frozenset({"hand"})
    rolls_dice = True
    chooses_decks = True

    def card_traits(self, card: str) -> dict[str, str]:
        return {"type": self.cards[card].type}

    def deck_chosen(self, state: ImmunomonState, seat: int) -> str | None:
        return state.areas[seat].deck

    def standing(self, state: ImmunomonState) -> list[int]:
        return state.health()
