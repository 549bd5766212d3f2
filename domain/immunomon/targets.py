"""What a card's effects may be pointed at. Refusals and legal moves both come from here."""

from collections.abc import Sequence

from domain.cardsets.effects import Effect
from domain.immunomon.cards import ImmunomonCard
from domain.immunomon.combat import can_harm
from domain.immunomon.effects import AIMS, Search
from domain.immunomon.hand import Hand
from domain.immunomon.state import Cards, ImmunomonState
from domain.message import message
from domain.refusal import Refusal

_MAX_LISTED = 8


def targets(
    cards: Cards, state: ImmunomonState, card: ImmunomonCard, effects: Sequence[Effect], *, from_hand: bool = False
) -> list[str | None]:
    """None stands for no target. An empty list means that the effects have nothing to act on."""
    for aimed in effects:
        if type(aimed) in AIMS and card.type != "pathogen":
            break
    else:
        return [None]
    if isinstance(aimed, Search):
        # A search may always come up empty: at a real table only its player knows what the deck holds.
        found = Hand(state, state.active).could_find((card.id, *card.cost) if from_hand else ())
        return [*[each for each in found if cards[each].is_a(aimed.trait)], None]
    if AIMS[type(aimed)] == "army":
        units = state.army(state.active)
    else:
        units = [unit for unit in state.enemies() if can_harm(cards, card, unit)]
    if not units and from_hand and card.is_permanent:
        return [None]  # it still joins the army
    return [unit.name for unit in units]


def check_target(card: ImmunomonCard, target: str | None, allowed: list[str | None]) -> None:
    if target in allowed:
        return
    if not allowed:
        raise Refusal("no_target", "There is nothing for {card} to act on.", card=card.id)
    names = [name for name in allowed if name is not None]
    if not names:
        raise Refusal("invalid_target", "{card} can take no `target` here.", card=card.id)
    choices = message("{cards:card}" + " and others" * (len(names) > _MAX_LISTED), cards=names[:_MAX_LISTED])
    if target is None:
        raise Refusal("target_needed", "{card} needs a `target`: {choices}.", card=card.id, choices=choices)
    why = "{card} cannot be aimed at {target:card}, only at: {choices}."
    raise Refusal("invalid_target", why, card=card.id, target=target, choices=choices)
