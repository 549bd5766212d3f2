"""The cards that a real table can report next."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from domain.match.chance import CardRequest
from domain.match.decide import decide
from domain.match.play import pending_chance
from domain.match.viewer import PUBLIC
from domain.match.views import CardChance, View, view
from service.games.commands.moves import MoveBody, typed_move
from service.web.choices import Choice
from service.web.session import GameSession


class Picker(Struct):
    chance: CardChance
    copies: dict[str, int]  # every card of the game, and how often it may be picked: always, if the pile is secret
    first: Choice | None  # the move that draws the cards, if it is still to be made


async def picker(session: GameSession, shown: View, offered: Sequence[Choice]) -> Picker | None:
    """For the cards that the view's seat must report, now or after a move that `draws`."""
    first = next((each for each in offered if each.sequence.draws), None) if shown.dealing == "table" else None
    if first is None and not isinstance(shown.chance, CardChance):
        return None
    rules, copies = session.rules, Counter(session.rules.stock())
    async with session.games.fresh(session.caller, session.id) as game:
        match = game.match
        if match.version != shown.version:
            return None  # the page is about to be loaded again
        if first:
            match = match.copy()
            decide(match, shown.seat, typed_move(game, MoveBody(first.move)), game.dealer, dry_run=True)
            if match.reached_hidden:
                return None
        request, chance = pending_chance(rules, match.state), view(match, PUBLIC, game.players, {}).chance
        if not (isinstance(request, CardRequest) and isinstance(chance, CardChance) and chance.seat == shown.seat):
            return None
        if rules.pile_has_secrets(match.state, request.pile):
            return Picker(chance, copies, first)
        left = Counter(match.state.piles[request.pile].cards())
    return Picker(chance, {card: left[card] for card in copies}, first)
