from domain.immunity.moves import Play, Waste
from domain.immunity.play import ImmunityPlay
from domain.immunity.state import WASTE_PENALTY, ImmunityState
from domain.match.moves import Move
from domain.match.parts.bots import BotPart, RandomSource, best_move


def greedy_move(state: ImmunityState, seat: int, moves: list[Move], rng: RandomSource) -> Move:
    """The move that gains most points at once. Between equals, it avoids making a rival immune."""
    return best_move(moves, [_worth(state, seat, move) for move in moves], rng)


def _worth(state: ImmunityState, seat: int, move: Move) -> float:
    if not isinstance(move, Play):
        return -WASTE_PENALTY if isinstance(move, Waste) else 0
    points = WASTE_PENALTY if move.source == "waste" else 0
    if move.target == seat:
        return points
    others = (camp for number, camp in enumerate(state.areas[move.target].camps) if number != move.camp)
    makes_immune = move.sideways is not False and all(camp.sideways for camp in others)
    return points + (0.5 if makes_immune else 1)


class ImmunityBots(ImmunityPlay, BotPart[ImmunityState]):
    greedy_move = staticmethod(greedy_move)
