"""Version 1 of ImmunoWars' rules, as its differences from version 2.

It has no `responses`, no card that answers or lasts but an infection, and no second copy of a piece of Equipment.
"""

from typing import Any, Literal

from domain.cardsets.base import CardSet, card_problem
from domain.immunowars.card_set import ImmunoWarsCardSet
from domain.immunowars.cards import INFECTIONS, ImmunoWarsCard
from domain.immunowars.checks import MoveChecker
from domain.immunowars.effects import Cancel, Dispel, Redirect
from domain.immunowars.game import ImmunoWars
from domain.match.parts.play import Options


class Version1Options(Options, frozen=True, kw_only=True):
    mode: Literal["normal", "blitzkrieg"] = "normal"


class Version1Checker(MoveChecker):
    @staticmethod
    def clash(piece: ImmunoWarsCard, other: ImmunoWarsCard) -> bool:
        return piece is other or MoveChecker.clash(piece, other)


class ImmunoWarsVersion1(ImmunoWars):
    version = 1
    options_type = Version1Options
    checker_type = Version1Checker

    @classmethod
    def fill_options(cls, options: Any, seats: int, card_set: CardSet | None) -> Options:
        assert isinstance(card_set, ImmunoWarsCardSet)
        for card in card_set.cards:
            for number, ability in enumerate(card.abilities):
                effects = (*ability.effects, *ability.heavy_effects, *ability.own_effects)
                effects += (*ability.per_turn, *ability.heavy_per_turn)
                later = any(isinstance(effect, Cancel | Redirect | Dispel) for effect in effects)
                if later or (ability.lasts and card.type not in INFECTIONS):
                    raise card_problem(card, f"abilities[{number}]", "it needs `rules_version` 2 or later")
        return super().fill_options(options, seats, card_set)
