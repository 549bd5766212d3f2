"""Version 1 of Domination's rules, as its differences from version 2."""

from domain.domination import powers
from domain.domination.game import Domination
from domain.domination.state import DominationState
from domain.match.facts import Drawn, Rolled
from domain.match.step import Step


class DominationVersion1(Domination):
    version = 1

    def on_chance(self, state: DominationState, outcome: Drawn | Rolled, step: Step) -> None:
        """Cards lie in the order dealt, so those that come after a Jack are not protected."""
        assert isinstance(outcome, Drawn)
        powers.turned_up(state, outcome, step)
