"""What the shared statistics need to know about Immunomon."""

from msgspec.structs import replace

from domain.immunomon.cards import ImmunomonCard
from domain.immunomon.play import ImmunomonPlay
from domain.immunomon.state import ImmunomonState
from domain.match.parts.statistics import StatisticsPart


class ImmunomonStatistics(ImmunomonPlay, StatisticsPart[ImmunomonState]):
    gaining_draws = frozenset({"hand"})
    single_draws = frozenset({"battlefield"})
    rolls_dice = True
    cost_unit = "cards discarded or replaced"
    chooses_decks = True

    def card_traits(self, card: str) -> dict[str, str]:
        return {"type": self.cards[card].type}

    def blank_card(self, card: ImmunomonCard) -> ImmunomonCard:
        """A blank pathogen must still be beaten, and falls to any blow. Any other blank cannot be played.

        But other cards still pay with it or develop from it, by its id, or their worth would be counted as its own.
        """
        blank = ImmunomonCard(
            id=card.id, name=card.name, copies=card.copies, text=card.text, type="basic_resource", decks=card.decks
        )
        named = any(card.id in other.precursors + other.needs for other in self.cards.values())
        if named and card.is_permanent and card.type != "pathogen":
            note = "Its blank still lets other cards develop from it, so that part of its use is not counted."
            kept = {field: getattr(card, field) for field in ("type", "stays", "cost", "precursors", "needs")}
            return replace(blank, hp=min(card.hp, 1), text=note, **kept)
        return replace(blank, type="pathogen", hp=1) if card.type == "pathogen" else blank

    @classmethod
    def card_cost(cls, card: ImmunomonCard) -> int | None:
        return None if card.type == "pathogen" else len(card.cost) + bool(card.precursors)

    def deck_chosen(self, state: ImmunomonState, seat: int) -> str | None:
        return state.areas[seat].deck

    def standing(self, state: ImmunomonState) -> list[int]:
        return state.health()
