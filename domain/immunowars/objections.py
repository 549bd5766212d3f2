"""What can stand in the way of the commonest moves.

Listing legal moves meets several of these for each move that is made, so they are constants, which cost nothing to
make. One becomes a `Refusal`, with its values, only when a player tries the move.
"""

from typing import Any, NamedTuple

from domain.immunowars.state import HAND_LIMIT
from domain.refusal import Refusal


class Objection(NamedTuple):
    code: str
    template: str
    waivable: bool = False

    def refusal(self, values: dict[str, Any]) -> Refusal:
        used = {name: value for name, value in values.items() if f"{{{name}}}" in self.template.lower()}
        return Refusal(self.code, self.template, **used)


HAND_FULL = Objection("hand_full", f"You hold {HAND_LIMIT} cards; discard or sell one first.", True)
DECK_EMPTY = Objection("deck_empty", "The {deck} is empty.")

TAKES_NO_TARGET = Objection("wrong_target", "{ability} acts on {whom}, so it takes no `target`.")
TARGET_NEEDED = Objection("target_needed", "{ability} needs a `target`.")
NOT_AN_OPPONENT = Objection("wrong_target", "{ability} must be aimed at an opponent.")
TOO_DEAR = Objection("not_enough_atp", "{ability} costs {cost} ATP, and you have {atp}.", True)
NOTHING_TO_ANSWER = Objection("nothing_to_answer", "{ability} answers a card, and none is waiting for your answer.")
NOTHING_TO_CURE = Objection(
    "nothing_to_cure", "{Seat} has no infection of a kind and severity that {ability} treats.", True
)

OFFER_TO_SELF = Objection("wrong_target", "An offer goes to another seat.")
ALREADY_OFFERED = Objection("already_offered", "You have already offered {title} this turn.")
BUYERS_HAND_FULL = Objection("hand_full", f"{{Seat}} holds {HAND_LIMIT} cards.")
BUYER_CANNOT_PAY = Objection("not_enough_atp", "{Seat} has {atp} ATP, so cannot pay {price}.")
