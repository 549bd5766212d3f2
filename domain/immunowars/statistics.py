"""What the shared statistics need to know about ImmunoWars."""

from msgspec.structs import replace

from domain.immunowars.cards import EQUIPPED, SPRUNG, ImmunoWarsAbility, ImmunoWarsCard
from domain.immunowars.play import ImmunoWarsPlay
from domain.immunowars.state import ImmunoWarsState
from domain.match.parts.statistics import StatisticsPart


class ImmunoWarsStatistics(ImmunoWarsPlay, StatisticsPart[ImmunoWarsState]):
    gaining_draws = frozenset({"hand"})
    peeking_draws = frozenset({"peek"})
    playing_moves = frozenset({"play", "infect", "equip"})
    eliminating_facts = frozenset({"died"})
    rolls_dice = True
    cost_unit = "ATP"

    def card_traits(self, card: str) -> dict[str, str]:
        return {"type": self.cards[card].type}

    def blank_card(self, card: ImmunoWarsCard) -> ImmunoWarsCard:
        """A trap or an event still springs. Any other blank can only be held or discarded."""
        blank = ImmunoWarsCard(id=card.id, name=card.name, copies=card.copies, text=card.text, type="action")
        if card.type in SPRUNG:
            return replace(blank, type=card.type, abilities=(ImmunoWarsAbility(name=card.name),))
        return blank

    @classmethod
    def card_cost(cls, card: ImmunoWarsCard) -> int | None:
        if card.type in SPRUNG:
            return None
        if card.type in EQUIPPED and (card.armour or card.passive):
            return 0  # equipping it is free, and already does something
        return min((ability.atp for ability in card.abilities), default=0)

    def set_aside_in_opening(self) -> frozenset[str]:
        return frozenset(card.id for card in self.cards.values() if card.type in SPRUNG)

    def standing(self, state: ImmunoWarsState) -> list[int]:
        return [board.hp for board in state.boards]
