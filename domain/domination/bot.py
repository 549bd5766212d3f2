from functools import lru_cache

from domain.domination.cards import JACK_OF, SUIT_OF, Suit
from domain.domination.moves import DrawFromPack, DrawTwo, GiveUp, KeepCard, Steal, StealPile, TakeDiscard
from domain.domination.play import DominationPlay
from domain.domination.state import DominationState
from domain.match.moves import Move
from domain.match.parts.bots import BotPart, RandomSource, best_move

_POWER_FIRST = 100  # so that the bot has seen all its gains before it settles any
_A_DRAW = 0.7  # about what an unseen card is worth, with its chance of a power
_FIXED_WORTH: dict[type[Move], float] = {DrawFromPack: _A_DRAW, DrawTwo: 2 * _POWER_FIRST}
_REMEMBERED = 4096  # results of each function below: the same few counts come up again and again


def greedy_move(state: DominationState, seat: int, moves: list[Move], rng: RandomSource) -> Move:
    """The move that most improves its hold on the suits. It uses every power, and lays a Jack last."""
    if len(moves) == 1:
        return rng.choice(moves)
    suits = _Suits(state)
    return best_move(moves, [_worth(state, suits, seat, move) for move in moves], rng)


class _Suits(dict[Suit, tuple[int, ...]]):
    """How many cards of a suit each seat has, counted when it is first asked for."""

    __slots__ = ("areas",)

    def __init__(self, state: DominationState) -> None:
        self.areas = state.areas

    def __missing__(self, suit: Suit) -> tuple[int, ...]:
        counts = self[suit] = tuple([len(area.piles.get(suit, ())) for area in self.areas])
        return counts


def _worth(state: DominationState, suits: _Suits, seat: int, move: Move) -> float:
    if type(move) is Steal:
        return _theft(suits[SUIT_OF[move.card]], seat, move.target, 1)
    if type(move) is KeepCard or type(move) is TakeDiscard:
        suit, count = SUIT_OF[move.card], 1
        for gain in reversed(state.gains):
            if move.card in gain.cards:
                count = len(gain.cards)
        gained = _gain(suits[suit], seat, count) - (_hold(suits[move.give_up], seat) if move.give_up else 0)
        return gained / 1000 if type(move) is KeepCard and move.card == JACK_OF[suit] else gained
    if type(move) is StealPile:
        return _theft(suits[move.suit], seat, move.target, len(state.areas[move.target].exposed(move.suit)))
    if type(move) is GiveUp:
        return -_hold(suits[move.suit], seat)
    return _FIXED_WORTH.get(type(move), 0)


@lru_cache(_REMEMBERED)
def _hold(counts: tuple[int, ...], seat: int, more: int = 0) -> float:
    """The seat's cards of a suit, marked down by how far it is from leading."""
    own, rival = counts[seat] + more, max(counts[:seat] + counts[seat + 1 :])
    return own / (1 + max(0, rival + 1 - own) / 2)


@lru_cache(_REMEMBERED)
def _gain(counts: tuple[int, ...], seat: int, more: int) -> float:
    return _hold(counts, seat, more) - _hold(counts, seat)


@lru_cache(_REMEMBERED)
def _theft(counts: tuple[int, ...], seat: int, target: int, count: int) -> float:
    harm, gain = -_gain(counts, target, -count), _gain(counts, seat, count)
    return _POWER_FIRST + ((gain if counts[seat] else gain / 2) + harm / (len(counts) - 1))


class DominationBots(DominationPlay, BotPart[DominationState]):
    greedy_move = staticmethod(greedy_move)
