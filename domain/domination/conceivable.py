"""What a seat could do with the cards in sight if no rule that can be waived stood in the way."""

from collections.abc import Iterator

from domain.domination import moves
from domain.domination.state import DominationState
from domain.match.moves import Move


def conceivable_moves(state: DominationState, seat: int) -> Iterator[Move]:
    suits = state.areas[seat].suits()
    yield moves.DrawFromPack()
    for give_up in (None, *suits):
        if state.discard:
            yield moves.TakeDiscard(state.discard, give_up)
        yield from (moves.KeepCard(gain.cards[-1], give_up) for gain in state.gains)
    yield from map(moves.GiveUp, suits)
    for power in state.powers_due():
        yield moves.DeclinePower(power.card)
        for target, area in enumerate(state.areas):
            yield from (moves.Steal(card, target) for card in area.cards())
            yield from (moves.StealPile(target, suit) for suit in area.suits())
