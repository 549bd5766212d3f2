from domain.domination.cards import JACK_OF, SUIT_OF, Suit
from domain.domination.moves import DrawFromPack, DrawTwo, GiveUp, KeepCard, Steal, StealPile, TakeDiscard
from domain.domination.play import DominationPlay
from domain.domination.state import DominationState
from domain.match.moves import Move
from domain.match.parts.bots import BotPart, RandomSource

_POWER_FIRST = 100  # so that the bot has seen all its gains before it settles any
_A_DRAW = 0.7  # about what an unseen card is worth, with its chance of a power


def greedy_move(state: DominationState, seat: int, moves: list[Move], rng: RandomSource) -> Move:
    """The move that most improves its hold on the suits. It uses every power, and lays a Jack last."""
    worth = [_worth(state, seat, move) for move in moves]
    best = max(worth)
    return rng.choice([move for move, each in zip(moves, worth, strict=True) if each == best])


def _worth(state: DominationState, seat: int, move: Move) -> float:
    match move:
        case DrawFromPack():
            return _A_DRAW
        case DrawTwo():
            return 2 * _POWER_FIRST
        case Steal():
            return _POWER_FIRST + _theft(state, seat, move.target, SUIT_OF[move.card], 1)
        case StealPile():
            count = len(state.areas[move.target].exposed(move.suit))
            return _POWER_FIRST + _theft(state, seat, move.target, move.suit, count)
        case GiveUp():
            return -_hold(state, seat, move.suit)
        case KeepCard() | TakeDiscard():
            suit = SUIT_OF[move.card]
            count = next((len(gain.cards) for gain in state.gains if move.card in gain.cards), 1)
            gained = _hold(state, seat, suit, count) - _hold(state, seat, suit)
            gained -= _hold(state, seat, move.give_up) if move.give_up else 0
            return gained / 1000 if isinstance(move, KeepCard) and move.card == JACK_OF[suit] else gained
    return 0


def _hold(state: DominationState, seat: int, suit: Suit, more: int = 0) -> float:
    """The seat's cards of a suit, marked down by how far it is from leading."""
    own = state.areas[seat].count(suit) + more
    rival = max(area.count(suit) for other, area in enumerate(state.areas) if other != seat)
    return own / (1 + max(0, rival + 1 - own) / 2)


def _theft(state: DominationState, seat: int, target: int, suit: Suit, count: int) -> float:
    harm = _hold(state, target, suit) - _hold(state, target, suit, -count)
    gain = _hold(state, seat, suit, count) - _hold(state, seat, suit)
    return (gain if suit in state.areas[seat].piles else gain / 2) + harm / (len(state.areas) - 1)


class DominationBots(DominationPlay, BotPart[DominationState]):
    greedy_move = staticmethod(greedy_move)
