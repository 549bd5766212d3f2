"""A page for each statistic in the catalogue."""

import asyncio
from collections import OrderedDict
from functools import cache
from hashlib import sha256
from typing import Any

import msgspec
from litestar import Response, Router, get
from litestar.di import NamedDependency, Provide
from litestar.params import FromPath, SkipValidation
from litestar.response import Template

from domain.opening import game_named
from domain.registry import GAMES
from projections.stats.catalogue import StatisticEntry, ValueColumn, catalogue
from projections.stats.question import FORMATS, Question
from service.analytics.analytics import Analytics, question_of, visible_app
from service.analytics.child import Child, ChildDied
from service.http.requests import Query, StrictRequest
from service.http.responses import attachment
from service.http.stats_shapes import StatsAnswer
from service.problems import Problem
from service.web.charts import draw
from service.web.figures import Chart, chart_of, shown_values, table_of
from service.web.guards import signed_in
from service.web.requests import page_query_pairs
from service.web.responses import link, render

MAX_ROWS = 300  # on a page; a download has them all
MAX_RECENT_CHARTS = 32
KEEP_CHART_S = 10.0
DRAW_TIMEOUT_S = 60.0
_OWN_PARAMETERS = ("chart", "drawn", "narrow", "format")
_IMAGE_POLICY = "default-src 'none'; style-src 'unsafe-inline'; sandbox"

# A page's image shows the very rows of its table, with no second query. Another worker has to ask again.
_recent_charts: OrderedDict[tuple[str | None, str], Chart] = OrderedDict()


Entry = NamedDependency[SkipValidation[StatisticEntry]]


class IndexQuery(msgspec.Struct):
    game: str | None = None


@cache
def _entries(game: str) -> dict[str, StatisticEntry]:
    return {entry.name: entry for entry in catalogue().statistics if entry.game == game}


async def provide_entry(game: FromPath[str], name: FromPath[str]) -> Any:
    entry = _entries(game).get(name) if game in GAMES else None
    if entry is None:
        raise Problem(404, "statistic_not_found", "There is no such statistic.")
    return entry


def _question(request: StrictRequest, entry: StatisticEntry, file_format: str = "json") -> Question:
    pairs = [(name, value) for name, value in page_query_pairs(request) if name not in _OWN_PARAMETERS]
    return question_of(request.user, entry.game, entry.name, [*pairs, ("format", file_format)])


async def _answer(analytics: Analytics, question: Question) -> StatsAnswer:
    return msgspec.json.decode((await analytics.answer(question)).body, type=StatsAnswer)


def _charted(request: StrictRequest, values: list[ValueColumn]) -> ValueColumn | None:
    wanted = dict(page_query_pairs(request)).get("chart")
    return next((each for each in values if each.column == wanted), values[0] if values else None)


@get("/")
async def statistics(request: StrictRequest, params: Query[IndexQuery]) -> Template:
    visible_app(request.user)
    game = game_named(params.game or next(iter(GAMES)))
    return render("stats.html", game=game, entries=_entries(game.name).values())


@get("/{game:str}/{name:str}")
async def statistic(request: StrictRequest, entry: Entry, analytics: NamedDependency[Analytics]) -> Template:
    app = visible_app(request.user)
    asked: dict[str, list[str]] = {}
    for name, value in page_query_pairs(request):
        asked.setdefault(name, []).extend(value.split(",") if name == "by" else [value])
    context: dict[str, Any] = {
        "game": GAMES[entry.game],
        "entry": entry,
        "entries": _entries(entry.game).values(),
        "has_it": [game for game in GAMES if entry.name in _entries(game)],
        "asked": asked,
    }
    try:
        question = _question(request, entry)
        answer = await _answer(analytics, question)
    except Problem as problem:
        return render("statistic.html", problem.status, **context, answer=None, refusal=problem.detail)
    values = shown_values(entry, question)
    shown = _charted(request, values)
    context |= {"answer": answer, "refusal": None, "values": values, "shown": shown, "chart": None}
    if answer.rows:
        context["head"], context["body"] = table_of(answer.rows[:MAX_ROWS], values)
    if answer.rows and shown:
        chart = chart_of(entry, question, answer.rows, shown)
        digest = sha256(msgspec.json.encode(chart)).hexdigest()[:16]
        _recent_charts[app, digest] = chart
        # It can hold a name, which an erasure must not leave behind.
        asyncio.get_running_loop().call_later(KEEP_CHART_S, _recent_charts.pop, (app, digest), None)
        if len(_recent_charts) > MAX_RECENT_CHARTS:
            _recent_charts.popitem(last=False)
        image = link(f"/stats/{entry.game}/{entry.name}/chart", asked | {"drawn": digest})
        context |= {"chart": chart, "image": image}
    return render("statistic.html", **context)


@get("/{game:str}/{name:str}/chart")
async def chart_image(
    request: StrictRequest, entry: Entry, analytics: NamedDependency[Analytics], charts: NamedDependency[Child]
) -> Response[bytes]:
    app, asked = visible_app(request.user), dict(page_query_pairs(request))
    chart = _recent_charts.get((app, asked.get("drawn", "")))
    if chart is None:
        question = _question(request, entry)
        rows, shown = (await _answer(analytics, question)).rows, _charted(request, shown_values(entry, question))
        if not rows or shown is None:
            raise Problem(404, "nothing_to_chart", "No finished game passes these filters.")
        chart = chart_of(entry, question, rows, shown)
    try:
        image = await charts.run(draw, chart, "narrow" in asked, timeout_s=DRAW_TIMEOUT_S)
    except (TimeoutError, ChildDied):
        raise Problem(503, "chart_unavailable", "The chart could not be drawn just now.") from None
    return Response(image, media_type="image/svg+xml", headers={"content-security-policy": _IMAGE_POLICY})


@get("/{game:str}/{name:str}/rows")
async def rows_file(request: StrictRequest, entry: Entry, analytics: NamedDependency[Analytics]) -> Response[bytes]:
    question = _question(request, entry, dict(page_query_pairs(request)).get("format", "csv"))
    found = await analytics.answer(question)
    return attachment(found.body, FORMATS[question.format], f"{entry.game}-{entry.name}.{question.format}")


ROUTER = Router(
    "/stats",
    route_handlers=[statistics, statistic, chart_image, rows_file],
    guards=[signed_in],
    dependencies={"entry": Provide(provide_entry)},
)
