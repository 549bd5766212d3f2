"""Version 1 of Immunomon's rules, as its differences from version 2."""

from domain.cardsets.base import CardSet, card_problem
from domain.immunomon.cards import ImmunomonCardSet
from domain.immunomon.game import Immunomon
from domain.immunomon.options import ImmunomonOptions
from domain.immunomon.state import ImmunomonState, Unit
from domain.immunomon.turn import Turns, next_turn
from domain.match.parts.play import Options
from domain.match.step import Step


class Version1Turns(Turns):
    def still_to_defeat(self, state: ImmunomonState) -> list[Unit]:
        """Captured cards too."""
        return state.enemies()

    def go_on_without_the_seat(self, state: ImmunomonState, step: Step) -> None:
        """The turn ends at once, in the last phase too."""
        next_turn(state, step)


class ImmunomonVersion1(Immunomon):
    version = 1
    turns_type = Version1Turns

    @classmethod
    def fill_options(cls, options: ImmunomonOptions, seats: int, card_set: CardSet | None) -> Options:
        assert isinstance(card_set, ImmunomonCardSet)
        for card in card_set.cards:
            for field in ("stays", "attacks_without_tapping"):
                if getattr(card, field):
                    raise card_problem(card, field, "it needs `rules_version` 2 or later")
        return super().fill_options(options, seats, card_set)
