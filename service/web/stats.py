"""A page for each statistic in the catalogue."""

import asyncio
from collections import OrderedDict
from functools import cache
from hashlib import sha256
from typing import Any

import msgspec

from domain.opening import game_named
from domain.registry import GAMES
from projections.stats.catalogue import StatisticEntry, ValueColumn, catalogue
from projections.stats.question import FORMATS, Question
from service.analytics.analytics import question_of, visible_app
from service.analytics.child import ChildDied
from service.http.stats_shapes import StatsAnswer
from service.problems import Problem
from service.web import charts
from service.web.call import Call
from service.web.figures import Chart, chart_of, shown_values, table_of
from service.web.page import key_holder, link, page, render
from service.web.reply import Reply, attachment

MAX_ROWS = 300  # on a page; a download has them all
MAX_REMEMBERED = 32
REMEMBER_S = 10.0
DRAW_TIMEOUT_S = 60.0
_OWN_PARAMETERS = ("chart", "drawn", "narrow", "format")
_IMAGE_POLICY = b"default-src 'none'; style-src 'unsafe-inline'; sandbox"

# A page's image shows the very rows of its table, with no second query. Another worker has to ask again.
_remembered: OrderedDict[tuple[str | None, str], Chart] = OrderedDict()


@cache
def _entries(game: str) -> dict[str, StatisticEntry]:
    return {entry.name: entry for entry in catalogue().statistics if entry.game == game}


def _entry(call: Call) -> StatisticEntry:
    entry = _entries(call.path("game")).get(call.path("name")) if call.path("game") in GAMES else None
    if entry is None:
        raise Problem(404, "statistic_not_found", "There is no such statistic.")
    return entry


def _question(call: Call, entry: StatisticEntry, file_format: str = "json") -> Question:
    pairs = [(name, value) for name, value in call.pairs() if name not in _OWN_PARAMETERS]
    return question_of(call.caller, entry.game, entry.name, [*pairs, ("format", file_format)])


async def _answer(call: Call, question: Question) -> StatsAnswer:
    return msgspec.json.decode((await call.runtime.analytics.answer(question)).body, type=StatsAnswer)


def _charted(call: Call, values: list[ValueColumn]) -> ValueColumn | None:
    wanted = dict(call.pairs()).get("chart")
    return next((each for each in values if each.column == wanted), values[0] if values else None)


@page("GET", "/stats")
async def statistics(call: Call) -> Reply:
    visible_app(await key_holder(call))
    game = game_named(call.parameters().get("game") or next(iter(GAMES)))
    return render(call, "stats.html", game=game, entries=_entries(game.name).values())


@page("GET", "/stats/{game}/{name}")
async def statistic(call: Call) -> Reply:
    app, entry = visible_app(await key_holder(call)), _entry(call)
    asked: dict[str, list[str]] = {}
    for name, value in call.pairs():
        asked.setdefault(name, []).extend(value.split(",") if name == "by" else [value])
    context: dict[str, Any] = {
        "game": GAMES[entry.game],
        "entry": entry,
        "entries": _entries(entry.game).values(),
        "has_it": [game for game in GAMES if entry.name in _entries(game)],
        "asked": asked,
    }
    try:
        question = _question(call, entry)
        answer = await _answer(call, question)
    except Problem as problem:
        return render(call, "statistic.html", problem.status, **context, answer=None, refusal=problem.detail)
    values = shown_values(entry, question)
    shown = _charted(call, values)
    context |= {"answer": answer, "refusal": None, "values": values, "shown": shown, "chart": None}
    if answer.rows:
        context["head"], context["body"] = table_of(answer.rows[:MAX_ROWS], values)
    if answer.rows and shown:
        chart = chart_of(entry, question, answer.rows, shown)
        digest = sha256(msgspec.json.encode(chart)).hexdigest()[:16]
        _remembered[app, digest] = chart
        # It can hold a name, which an erasure must not leave behind.
        asyncio.get_running_loop().call_later(REMEMBER_S, _remembered.pop, (app, digest), None)
        if len(_remembered) > MAX_REMEMBERED:
            _remembered.popitem(last=False)
        image = link(f"/stats/{entry.game}/{entry.name}/chart", asked | {"drawn": digest})
        context |= {"chart": chart, "image": image}
    return render(call, "statistic.html", **context)


@page("GET", "/stats/{game}/{name}/chart")
async def chart_image(call: Call) -> Reply:
    app, entry, asked = visible_app(await key_holder(call)), _entry(call), dict(call.pairs())
    chart = _remembered.get((app, asked.get("drawn", "")))
    if chart is None:
        question = _question(call, entry)
        rows, shown = (await _answer(call, question)).rows, _charted(call, shown_values(entry, question))
        if not rows or shown is None:
            raise Problem(404, "nothing_to_chart", "No finished game passes these filters.")
        chart = chart_of(entry, question, rows, shown)
    try:
        image = await call.runtime.charts.run(charts.draw, chart, "narrow" in asked, timeout_s=DRAW_TIMEOUT_S)
    except (TimeoutError, ChildDied):
        raise Problem(503, "chart_unavailable", "The chart could not be drawn just now.") from None
    return Reply(200, image, "image/svg+xml", [(b"content-security-policy", _IMAGE_POLICY)])


@page("GET", "/stats/{game}/{name}/rows")
async def rows_file(call: Call) -> Reply:
    await key_holder(call)
    entry = _entry(call)
    question = _question(call, entry, dict(call.pairs()).get("format", "csv"))
    found = await call.runtime.analytics.answer(question)
    return attachment(found.body, FORMATS[question.format], f"{entry.game}-{entry.name}.{question.format}")


ROUTES = [statistics, statistic, chart_image, rows_file]
