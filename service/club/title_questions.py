"""Asking the statistics about a title. Titles share their files in the lake, so a filter picks out the one meant."""

from collections.abc import Callable, Iterable
from uuid import UUID

from msgspec.structs import replace

from domain import strict_json
from domain.registry import GAMES
from domain.titles import TITLE_KINDS, kind_of_title
from projections.stats.catalogue import statistics_of
from projections.stats.question import Question
from service.access.callers import Caller
from service.analytics.analytics import visible_app
from service.club.players import chosen_app
from service.club.titles import Title, title_meant
from service.problems import Problem
from service.store.database import Database

Pairs = Iterable[tuple[str, str]]


async def title_asked_about(
    database: Database, caller: Caller, name: str, pairs: Pairs, statistic: str | None = None
) -> Title | None:
    """The parameter `app` says whose. A statistic that titles lack is about the installed game of that name."""
    if name in TITLE_KINDS:
        raise Problem(404, "statistic_not_found", "There is no such game.")
    if caller.player:
        app: str | None = caller.player.app
    elif given := dict(pairs).get("app"):
        named = strict_json.convert(given, UUID, within="app")
        app = chosen_app(caller, named, "analyst", "app", "referee", to="read statistics")
    else:
        app = visible_app(caller)
    title = await title_meant(database, name, app, caller.app)
    if title and statistic and name in GAMES and statistic not in statistics_of(kind_of_title(title.wins)):
        return None
    return title


def question_about(title: Title | None, game: str, pairs: Pairs, read: Callable[[str, Pairs], Question]) -> Question:
    """`read` makes the question from a kind of game and the parameters."""
    if title is None:
        return read(game, pairs)
    question = read(kind_of_title(title.wins), [pair for pair in pairs if pair[0] != "app"])
    return replace(question, app=title.app, filters=question.filters | {"kind": [title.name]})
