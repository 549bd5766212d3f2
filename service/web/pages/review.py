"""A finished game's review, and one of its mistakes beside the better move."""

from itertools import islice
from typing import Any

from litestar import Router, get
from litestar.di import NamedDependency
from litestar.response import Template
from msgspec import Struct
from msgspec.structs import replace

from domain.extras.words import value, words
from domain.match.match import replay
from domain.match.moves import Move
from domain.match.review.search import positions_along
from domain.match.viewer import Viewer
from domain.match.views import View
from domain.match.views import view as view_of
from service.games.reviews.reviews import Reviews
from service.web.choices import choices
from service.web.outline import events_at
from service.web.review import Mistake, ready_review
from service.web.review_summary import summary
from service.web.session import GameSession, Session

MAX_MISTAKES = 12  # listed; the log marks them all
MAX_THEN = 5  # moves of a better line, after its first
WAIT_S = 1.0


class ShownMove(Struct):
    label: str
    keys: list[str]  # of the pieces that it takes


@get("/review")
async def review_page(session: Session, reviews: NamedDependency[Reviews]) -> Template:
    """Not even for the referee while the game is on: the page follows the game, so each move would log a look."""
    view, review = await session.view(session.latest), None
    if session.reviewable:
        review = await ready_review(session)
        review = review or await ready_review(session, await reviews.read(session.caller, session.id, WAIT_S))
    if review is None:
        return await session.render("review.html", view, review=None)
    if mistake := review.mistakes.get(session.query.v or 0):
        return await session.render("mistake.html", view, review=review, **await _compared(session, view, mistake))
    worst = list(review.mistakes.values())[:MAX_MISTAKES]
    told = await events_at(session, [*review.turning_points, *(each.version for each in worst)])
    return await session.render(
        "review.html",
        view,
        review=review,
        summary=summary(review, view, session.rules),
        worst=worst,
        sentences={event.version: event.sentence for event in told},
    )


async def _compared(session: GameSession, latest: View, mistake: Mistake) -> dict[str, Any]:
    """The table is the one that the move was judged on: as its seat saw it."""
    match = await session.games.histories.run(session.history(mistake.version - 1), replay)
    [event] = await session.events(mistake.version, mistake.version)
    assert isinstance(event.move, Move)
    line, viewer = mistake.better_line(session.rules), Viewer(mistake.seat)
    before = view_of(match, viewer, latest.players, {})

    def shown(view: View, move: Move) -> ShownMove:
        [choice] = choices(session.rules, replace(view, legal_moves=[move]))
        amounts = [f"{words(each.name)} {value(each.value)}" for each in choice.inputs if each.value is not None]
        return ShownMove(", ".join([choice.sequence.label, *amounts]), [key for key, _ in choice.sequence.taps])

    then = []  # a move's words depend on the table that it is made on
    for state, move in islice(positions_along(session.rules, match.state, mistake.seat, line), 1, 1 + MAX_THEN):
        match.state = state
        then.append(shown(view_of(match, viewer, latest.players, {}), move).label)
    moves = {"played": shown(before, event.move), "better": shown(before, line[0]), "then": then}
    return {"mistake": mistake, "event": event, "before": before, **moves}


ROUTER = Router("/games/{id:str}", route_handlers=[review_page])
