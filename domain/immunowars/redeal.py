"""Made-up hands, vaccines and peeked cards that fit what one seat has seen."""

from collections import Counter
from collections.abc import Callable, Mapping

from domain.immunowars.cards import SPRUNG, Cards
from domain.immunowars.state import PILE, Board, ImmunoWarsState
from domain.match.moves import UNNAMED
from domain.match.state import Pile, card_of, instances


def redeal(state: ImmunoWarsState, cards: Cards, seat: int, order: Mapping[str, float]) -> bool:
    own = state.boards[seat]
    if UNNAMED in own.hand or UNNAMED in own.face_down:
        return False
    others = [board for board in state.boards if board is not own]
    # A peek that the seat reported as `?` is made up too.
    tops = [deck for deck in state.decks if deck.top and (seat not in deck.peeked_by or deck.top == UNNAMED)]
    hidden = [deck.top for deck in tops if deck.top] + [card for board in others for card in _forget(board, cards)]
    pile = state.piles[PILE]
    size, unseen = pile.size, sorted(pile.cards() + [card for card in hidden if card != UNNAMED])
    pool = [card_of(each)[0] for each in sorted(instances(unseen), key=order.__getitem__)]

    def take(fits: Callable[[str], bool]) -> str:
        at = next((at for at, card in enumerate(pool) if fits(cards[card].type)), None)
        return UNNAMED if at is None else pool.pop(at)

    for board in others:
        board.face_down = [take("vaccine".__eq__) if card == UNNAMED else card for card in board.face_down]
    for deck in tops:
        deck.top = take(bool)
    for board in others:
        board.hand = [take(lambda kind: kind not in SPRUNG) if card == UNNAMED else card for card in board.hand]
    state.piles[PILE] = Pile(pile.shuffles, instances(sorted(pool)), max(0, len(pool) - size))
    return True


def _forget(board: Board, cards: Cards) -> list[str]:
    """Turn all but the cards that everyone saw into `?`, and return what they were."""
    held = Counter(board.hand + board.face_down)
    known = held & Counter(board.known)
    # Nobody else saw whether a known vaccine was laid down, so it stays in the hand if there is room.
    shown = sorted(known.elements(), key=lambda card: (cards[card].type == "vaccine", card))
    hand, face_down = len(board.hand), len(board.face_down)
    board.hand = (shown + [UNNAMED] * hand)[:hand]
    board.face_down = (shown[hand:] + [UNNAMED] * face_down)[:face_down]
    board.could_hold = None
    return list((held - known).elements())
