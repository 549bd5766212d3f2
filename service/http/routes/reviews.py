"""A game's review."""

import msgspec
from litestar import MediaType, Response, Router, get
from litestar.di import NamedDependency
from msgspec import Struct

from domain.match.review.report import ReviewOf
from service.games.reviews.reviews import Reviews
from service.http.guards import API_GUARDS
from service.http.operations import PerGame
from service.http.requests import GameId, StrictRequest

RETRY_AFTER_S = 1


class ReviewPending(Struct):
    """The review is being worked out. Ask again after `retry_after_s`, which `Retry-After` also gives."""

    retry_after_s: int


@get("/review", opt={"produces": (PerGame(ReviewOf, ("move",)),), "pending": ReviewPending})
async def get_review(request: StrictRequest, game_id: GameId, reviews: NamedDependency[Reviews]) -> Response[bytes]:
    """Review a game

    Each seat's `skill`, by which to compare players; its chance of winning after every event; how much of each
    change was luck; and the mistakes, each with the better `line`.
    The chances are a model's estimates: show `notes` with them, which say whose play they assume.
    While the game is in play only the referee may ask, and where cards are hidden that is logged as a look.
    """
    if body := await reviews.read(request.user, game_id):
        return Response(body, media_type=MediaType.JSON)
    pending, headers = msgspec.json.encode(ReviewPending(RETRY_AFTER_S)), {"retry-after": str(RETRY_AFTER_S)}
    return Response(pending, media_type=MediaType.JSON, status_code=202, headers=headers)


ROUTER = Router("/v1/games/{id:str}", route_handlers=[get_review], guards=API_GUARDS, tags=["Playing"])
