"""What a seat could do with its cards if no rule that can be waived stood in the way."""

from collections.abc import Iterator

from domain.immunity.moves import EndTurn, Play, Source
from domain.immunity.state import ImmunityState
from domain.match.moves import Move
from domain.standard_cards import JOKER


def conceivable_moves(state: ImmunityState, seat: int) -> Iterator[Move]:
    area = state.areas[seat]
    held: dict[Source, list[str]] = {"water": area.water, "waste": area.waste[-1:]}
    camps = [(target, camp) for target, owner in enumerate(state.areas) for camp in range(len(owner.camps))]
    for source, cards in held.items():
        for card in cards:
            ways = (True, False) if card == JOKER else (None,)
            yield from (Play(card, source, target, camp, sideways) for target, camp in camps for sideways in ways)
    yield EndTurn()
