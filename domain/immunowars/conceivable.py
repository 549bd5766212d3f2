"""What a seat could do with its cards if no rule that can be waived stood in the way."""

from collections.abc import Iterator

from domain.immunowars import moves
from domain.immunowars.cards import EQUIPPED, INFECTIONS, Cards, ImmunoWarsCard
from domain.immunowars.naming import unseen_cards
from domain.immunowars.state import ImmunoWarsState
from domain.match.moves import UNNAMED, Move


def conceivable_moves(state: ImmunoWarsState, cards: Cards, seat: int) -> Iterator[Move]:
    board, unseen = state.boards[seat], sorted(unseen_cards(state, seat))
    hand = [name for name in board.hand if name != UNNAMED]
    yield from (moves.DrawCard(0), moves.DrawCard(1))
    if UNNAMED in board.hand:
        hand += unseen
        yield moves.Equip(UNNAMED)
    for card in map(cards.__getitem__, dict.fromkeys(hand)):
        if card.type in EQUIPPED:
            yield moves.Equip(card.id)
        elif card.type in INFECTIONS:
            uses = _uses(state, card)
            yield from (moves.Infect(card.id, target, ability) for target, ability in uses if target is not None)
        else:
            yield from (moves.PlayCard(card.id, *use) for use in _uses(state, card))
    for worn in board.equipped:
        yield from (moves.Activate(worn.card, *use) for use in _uses(state, cards[worn.card]))
    yield from (moves.ShowVaccine(name) for name in unseen if cards[name].type == "vaccine")


def _uses(state: ImmunoWarsState, card: ImmunoWarsCard) -> Iterator[tuple[int | None, int]]:
    for ability in range(len(card.abilities)):
        if card.aim(ability) in ("opponent", "anyone"):
            yield from ((target, ability) for target in state.living())
        else:
            yield None, ability
