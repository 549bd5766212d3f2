"""At a real table, a card drawn as `?` is named by the move that shows it.

It may be any card that its holder cannot see elsewhere. If another seat has reported the last copy in
secret, the card that is shown wins and that report goes back to `?`. A refusal would give the secret away.
"""

from collections import Counter
from collections.abc import Iterator

from domain.immunowars.facts import Unnamed
from domain.immunowars.run import AgendaRun
from domain.immunowars.state import PILE, ImmunoWarsState
from domain.match.moves import UNNAMED


def secret_reports(state: ImmunoWarsState, unseen_by: int | None = None) -> Iterator[Unnamed]:
    """The named cards whose place that seat cannot know, each as the fact that would take its name back."""
    for seat, board in enumerate(state.boards):
        if seat != unseen_by:
            for card in Counter(board.hand + board.face_down) - Counter(board.known):
                if card != UNNAMED:
                    yield Unnamed(seat, card, None)
    for number, deck in enumerate(state.decks):
        if deck.top and deck.top != UNNAMED and unseen_by not in deck.peeked_by:
            yield Unnamed(deck.peeked_by[-1], deck.top, number)


def unseen_cards(state: ImmunoWarsState, seat: int) -> set[str]:
    unseen = {*state.piles[PILE].cards(), *(report.card for report in secret_reports(state, seat))}
    bound = state.boards[seat].could_hold
    return unseen if bound is None else unseen.intersection(bound)


def name_if_unnamed(run: AgendaRun, seat: int, place: list[str], card: str, *, secret: bool = False) -> None:
    if card in place:
        return
    if run.state.piles[PILE].find(card) is None:
        run.step.reach_hidden()
        run.emit(next(report for report in secret_reports(run.state, seat) if report.card == card))
    run.step.name(seat, PILE, card, secret=secret)
