"""What the shared statistics need to know about Immunomon."""

from msgspec.structs import replace

from domain.immunomon.cards import ImmunomonCard
from domain.immunomon.play import ImmunomonPlay
from domain.immunomon.state import ImmunomonState
from domain.match.parts.statistics import StatisticsPart


class ImmunomonStatistics(ImmunomonPlay, StatisticsPart[ImmunomonState]):
    gaining_draws = frozenset({"hand"})
    rolls_dice = True
    cost_unit = "cards discarded or replaced"
    chooses_decks = True

    def card_traits(self, card: str) -> dict[str, str]:
        return {"type": self.cards[card].type}

    @classmethod
    def blank_card(cls, card: ImmunomonCard) -> ImmunomonCard:
        """A blank pathogen must still be beaten, and falls to any blow. Any other blank cannot be played."""
        blank = ImmunomonCard(
            id=card.id, name=card.name, copies=card.copies, text=card.text, type="basic_resource", decks=card.decks
        )
        return replace(blank, type="pathogen", hp=1) if card.type == "pathogen" else blank

    @classmethod
    def card_cost(cls, card: ImmunomonCard) -> int | None:
        return None if card.type == "pathogen" else len(card.cost) + bool(card.precursors)

    def deck_chosen(self, state: ImmunomonState, seat: int) -> str | None:
        return state.areas[seat].deck

    def standing(self, state: ImmunomonState) -> list[int]:
        return state.health()
