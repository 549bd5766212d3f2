"""A page for each statistic in the catalogue."""

import asyncio
from contextlib import suppress
from functools import cache
from hashlib import sha256
from math import ceil
from typing import Any, get_args

import msgspec
from cachetools import LRUCache
from litestar import Response, Router, get
from litestar.di import NamedDependency, Provide
from litestar.params import FromPath, SkipValidation
from litestar.response import Template
from msgspec.structs import replace

from domain.match.state import Ended
from domain.opening import game_named
from domain.registry import GAMES
from domain.titles import kind_of_title
from projections.stats.catalogue import KINDS, StatisticEntry, ValueColumn, entries_of
from projections.stats.general import ADJUST
from projections.stats.question import FORMATS, MAX_GROUPINGS, Question
from service.analytics.analytics import Analytics, may_ask_in_sql, question_of, visible_app
from service.club.title_questions import question_about, title_asked_about
from service.club.titles import Title, stored_titles
from service.http.requests import Query, StrictRequest
from service.http.responses import attachment
from service.http.stats_shapes import StatsAnswer
from service.problems import Problem
from service.store.database import Database
from service.web.charts import draw
from service.web.figures import Chart, chart_of, in_order, shown_values, table_of
from service.web.findings import findings
from service.web.guards import signed_in
from service.web.requests import page_query_pairs
from service.web.responses import link, render
from service.web.stats_index import by_question
from service.workers import WorkerPool
from service.workers.lane import TaskStopped

MAX_ROWS = 300  # on a page; a download has them all
MAX_RECENT_CHARTS = 32
KEEP_CHART_S = 10.0
WEIGHED_SHARE = 0.9  # of the games, from which a page leads with luck taken out
_OWN_PARAMETERS = ("chart", "drawn", "narrow", "format", "sort", "pooled")
_IMAGE_POLICY = "default-src 'none'; style-src 'unsafe-inline'; sandbox"

# A page's image shows the very rows of its table, with no second query. Another worker has to ask again.
_recent_charts: LRUCache[tuple[str | None, str], Chart] = LRUCache(MAX_RECENT_CHARTS)


Entry = NamedDependency[SkipValidation[StatisticEntry]]


class IndexQuery(msgspec.Struct):
    game: str | None = None


_entries_of_kind = cache(entries_of)


def _entries(game: str, title: Title | None = None) -> dict[str, StatisticEntry]:
    if title is None:
        return _entries_of_kind(game)
    return {name: replace(each, game=game) for name, each in _entries_of_kind(kind_of_title(title.wins)).items()}


async def provide_entry(
    request: StrictRequest, game: FromPath[str], name: FromPath[str], database: NamedDependency[Database]
) -> Any:
    title = request.state.title = await title_asked_about(database, request.user, game, page_query_pairs(request), name)
    entry = _entries(game, title).get(name) if title or game in GAMES else None
    if entry is None:
        raise Problem(404, "statistic_not_found", "There is no such statistic.")
    return entry


def _question(request: StrictRequest, entry: StatisticEntry, file_format: str = "json") -> Question:
    pairs = [(name, value) for name, value in page_query_pairs(request) if name not in _OWN_PARAMETERS]
    pairs.append(("format", file_format))
    return question_about(
        request.state.title, entry.game, pairs, lambda kind, given: question_of(request.user, kind, entry.name, given)
    )


async def _answer(analytics: Analytics, question: Question) -> StatsAnswer:
    return msgspec.json.decode((await analytics.answer(question)).body, type=StatsAnswer)


async def _less_luck_if_weighed(
    analytics: Analytics, question: Question, plain: StatsAnswer
) -> tuple[Question, StatsAnswer]:
    """A model that was never fitted may add noise, so a page does not lead with it."""
    model, enough = KINDS[question.game].review_model(), ceil(plain.games * WEIGHED_SHARE)
    offered = ADJUST in question.statistic.parameters and model and model.fitted_on()
    if offered and enough and await analytics.has_weighed(question, enough):
        adjusted = replace(question, parameters=question.parameters | {ADJUST.name: "luck"})
        with suppress(Problem):
            if (answer := await _answer(analytics, adjusted)).games >= enough:
                return adjusted, answer
    return question, plain


async def _split(analytics: Analytics, question: Question, pooled: StatsAnswer) -> tuple[Question, StatsAnswer]:
    """With what is mixed apart, as far as a question has room for groupings and an answer for rows."""
    by = [*question.by, *pooled.mixed][:MAX_GROUPINGS]
    if by != question.by:
        with suppress(Problem):
            return replace(question, by=by), await _answer(analytics, replace(question, by=by))
    return question, pooled


def _charted(request: StrictRequest, values: list[ValueColumn]) -> ValueColumn | None:
    wanted = dict(page_query_pairs(request)).get("chart")
    return next((each for each in values if each.column == wanted), values[0] if values else None)


@get("/")
async def statistics(
    request: StrictRequest, params: Query[IndexQuery], database: NamedDependency[Database]
) -> Template:
    caller, name = request.user, params.game or next(iter(GAMES))
    title = None if name in GAMES else await title_asked_about(database, caller, name, page_query_pairs(request))
    return render(
        "stats.html",
        game=title or game_named(name),
        groups=by_question(_entries(name, title)),
        titles=await stored_titles(database, visible_app(caller)),
        whose=_whose(request),
        sql=may_ask_in_sql(caller),
    )


def _whose(request: StrictRequest) -> dict[str, str]:
    """What a link must keep, for a key that reads every app's titles."""
    return {name: value for name, value in page_query_pairs(request) if name == "app"}


@get("/{game:str}/{name:str}")
async def statistic(request: StrictRequest, entry: Entry, analytics: NamedDependency[Analytics]) -> Template:
    app = visible_app(request.user)
    asked: dict[str, list[str]] = {}
    for name, value in page_query_pairs(request):
        asked.setdefault(name, []).extend(value.split(",") if name == "by" else [value])
    context: dict[str, Any] = {
        "game": request.state.title or GAMES[entry.game],
        "whose": _whose(request),
        "entry": entry,
        "entries": _entries(entry.game, request.state.title).values(),
        "has_it": [game for game in GAMES if entry.name in _entries(game)],
        "asked": asked,
        "endings": get_args(Ended),
    }
    try:
        question = _question(request, entry)
        if not question.by and "card" not in asked:
            question = replace(question, by=entry.opens_by)
        chosen, answer = question.by, await _answer(analytics, question)
        if not any(asked.get(ADJUST.name, ())):
            question, answer = await _less_luck_if_weighed(analytics, question, answer)
        if "pooled" not in asked:
            question, answer = await _split(analytics, question, answer)
    except Problem as problem:
        return render("statistic.html", problem.status, **context, answer=None, refusal=problem.message)
    values = shown_values(entry, question)
    shown = _charted(request, values)
    answered = asked | {"by": question.by} | ({ADJUST.name: ["luck"]} if question.adjusts_luck else {})
    context |= {"offers_luck": ADJUST in question.statistic.parameters, "less_luck": question.adjusts_luck}
    context |= {"answered": answered, "split": question.by[len(chosen) :], "findings": []}
    context |= {"answer": answer, "refusal": None, "values": values, "shown": shown, "chart": None}
    if answer.rows:
        rows = in_order(question, answer.rows, shown, asked.get("sort", [None])[0])
        context["head"], context["body"] = table_of(question, rows[:MAX_ROWS], values, shown)
    if answer.rows and shown:
        context["findings"] = findings(entry, question, answer.rows, shown, answer.games)
    if answer.rows and shown and (chart := chart_of(entry, question, rows, shown)).panels:
        digest = sha256(msgspec.json.encode(chart)).hexdigest()[:16]
        _recent_charts[app, digest] = chart
        # It can hold a name, which an erasure must not leave behind.
        asyncio.get_running_loop().call_later(KEEP_CHART_S, _recent_charts.pop, (app, digest), None)
        image = link(f"/stats/{entry.game}/{entry.name}/chart", answered | {"drawn": digest})
        context |= {"chart": chart, "image": image}
    return render("statistic.html", **context)


@get("/{game:str}/{name:str}/chart")
async def chart_image(
    request: StrictRequest, entry: Entry, analytics: NamedDependency[Analytics], workers: NamedDependency[WorkerPool]
) -> Response[bytes]:
    app, asked = visible_app(request.user), dict(page_query_pairs(request))
    chart = _recent_charts.get((app, asked.get("drawn", "")))
    if chart is None:
        question = _question(request, entry)
        rows, shown = (await _answer(analytics, question)).rows, _charted(request, shown_values(entry, question))
        if rows and shown:
            chart = chart_of(entry, question, in_order(question, rows, shown, asked.get("sort")), shown)
    if chart is None or not chart.panels:
        raise Problem(404, "nothing_to_chart", "Too few finished games pass these filters.")
    try:
        image = await workers.charts.run(app or "", draw, chart, "narrow" in asked)
    except TaskStopped:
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
