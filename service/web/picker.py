"""The cards that a real table can report next."""

from collections import Counter

from domain.match.chance import CardRequest
from domain.match.play import pending_chance
from service.web.session import GameSession


async def pickable_cards(session: GameSession) -> dict[str, int]:
    """Every card of the game, with how often it may be picked. Where the pile's contents are secret, any may."""
    rules = session.rules
    copies = Counter(rules.stock())
    async with session.games.fresh(session.caller, session.id) as game:
        state = game.match.state
        request = pending_chance(rules, state)
        if not isinstance(request, CardRequest) or rules.pile_has_secrets(state, request.pile):
            return copies
        left = Counter(state.piles[request.pile].cards())
    return {card: left[card] for card in copies}
