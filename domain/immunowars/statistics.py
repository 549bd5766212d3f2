"""What the shared statistics need to know about ImmunoWars."""

from domain.immunowars.cards import SPRUNG
from domain.immunowars.play import ImmunoWarsPlay
from domain.immunowars.state import ImmunoWarsState
from domain.match.parts.statistics import StatisticsPart


class ImmunoWarsStatistics(ImmunoWarsPlay, StatisticsPart[ImmunoWarsState]):
    gaining_draws = frozenset({"hand"})
    peeking_draws = frozenset({"peek"})
    playing_moves = frozenset({"play", "infect", "equip"})
    eliminating_facts = frozenset({"died"})
    rolls_dice = True

    def card_traits(self, card: str) -> dict[str, str]:
        return {"type": self.cards[card].type}

    def set_aside_in_opening(self) -> frozenset[str]:
        return frozenset(card.id for card in self.cards.values() if card.type in SPRUNG)

    def standing(self, state: ImmunoWarsState) -> list[int]:
        return [board.hp for board in state.boards]
