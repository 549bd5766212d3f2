from collections.abc import Sequence

from domain.match.match import Match
from domain.match.moves import Move
from domain.match.parts.bots import RandomSource
from domain.match.review.search import expert_move
from domain.match.views import legal_moves, to_act

BOTS = ("random", "greedy", "expert")
_RANDOM_OUT_OF_TURN_RATE = 0.05  # how often the random bot takes a chance to move out of turn


def needs_search(match: Match, bots: Sequence[str | None]) -> bool:
    """Whether `next_bot_move` may take a hundred times as long as usual."""
    return any(bots[seat] == "expert" for seat in to_act(match))


def next_bot_move(match: Match, bots: Sequence[str | None], rng: RandomSource) -> tuple[int, Move] | None:
    """The move that one of the bots makes now, or None if the game waits for a person or an analyst's own bot."""
    if match.status != "playing":
        return None
    rules, state = match.rules, match.state
    request = rules.chance(state)
    awaited = [request.seat] if request else rules.to_act(state)
    others = [seat for seat in range(rules.seats) if seat not in awaited] if rules.out_of_turn else []
    for seat in others + awaited:
        bot = bots[seat]
        if bot not in BOTS or (bot == "random" and seat in others and rng.random() >= _RANDOM_OUT_OF_TURN_RATE):
            continue
        moves = legal_moves(match, seat) if request or state.left else rules.legal_moves(state, seat)
        if not moves:
            continue
        if request:
            move: Move | None = rng.choice(moves)
        elif bot == "expert":
            move = expert_move(rules, state, seat, moves, rng)
        else:
            move = (rules.greedy_move if bot == "greedy" else rules.random_move)(state, seat, moves, rng)
        if move is not None:
            return seat, move
    return None
