"""A finished game's review, and one of its mistakes beside the better move."""

from typing import Any

from litestar import Router, get
from litestar.di import NamedDependency
from litestar.response import Template
from msgspec import Struct
from msgspec.structs import replace

from domain.extras.words import value, words
from domain.match.match import replay
from domain.match.moves import Move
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
    before = view_of(match, Viewer(mistake.seat), latest.players, {})
    [event] = await session.events(mistake.version, mistake.version)
    assert isinstance(event.move, Move)

    def shown(move: Move) -> ShownMove:
        [choice] = choices(session.rules, replace(before, legal_moves=[move]))
        amounts = [f"{words(each.name)} {value(each.value)}" for each in choice.inputs if each.value is not None]
        return ShownMove(", ".join([choice.sequence.label, *amounts]), [key for key, _ in choice.sequence.taps])

    played, better = shown(event.move), shown(mistake.better_move(session.rules))
    return {"mistake": mistake, "event": event, "before": before, "played": played, "better": better}


ROUTER = Router("/games/{id:str}", route_handlers=[review_page])
