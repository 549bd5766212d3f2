"""Statistics, and the Parquet tables behind them."""

from datetime import datetime

import msgspec
from msgspec import Struct

from domain.registry import GAMES
from projections.lake import tables
from projections.stats.catalogue import Catalogue, catalogue
from projections.stats.question import FORMATS
from service.analytics.analytics import question_of, visible_app
from service.analytics.follower import Lag
from service.http.call import Call
from service.http.reply import Headers, Reply, StreamedReply, answer
from service.http.route import route
from service.http.stats_shapes import StatsAnswer, StatsQuery
from service.problems import Problem, bad_field
from service.shapes import Body

TAG = "Statistics"
_ACCEPTED = {media_type: name for name, media_type in FORMATS.items()} | {"application/x-parquet": "parquet"}


class LakeTable(Struct):
    name: str
    path: str
    columns: dict[str, str]


class LakeInfo(Struct):
    tables: list[LakeTable]
    lag: Lag


class DownloadQuery(Body):
    game: str | None = None
    fresh: bool = False


@route("GET", "/v1/stats", TAG, {200: Catalogue})
async def list_statistics(call: Call) -> Reply:
    """List the statistics

    Each with its definition, its groupings, and the columns that a chart of it needs.
    """
    visible_app(call.caller)
    return answer(catalogue())


@route("GET", "/v1/stats/{game}/{statistic}", TAG, {200: (StatsAnswer, *[*FORMATS.values()][1:])}, query=StatsQuery)
async def get_statistic(call: Call) -> Reply:
    """Get a statistic

    Over finished games, with undone moves left out. `low` and `high` bound a 95% interval, or are null with a `reason`.
    Admins and analysts count every game, apps and referees their own app's. A filter given twice takes either value.
    """
    question = question_of(
        call.caller, call.path("game"), call.path("statistic"), call.pairs(), _preferred(call.header(b"accept"))
    )
    found = await call.runtime.analytics.answer(question)
    if question.format == "json":
        return Reply(200, found.body)
    headers = [
        *_file_headers(f"{question.game}-{question.name}.{question.format}", found.as_of),
        (b"tablelog-games", b"%d" % found.games),
        (b"tablelog-excluded", msgspec.json.encode(found.excluded)),
    ]
    charset = "; charset=utf-8" if question.format == "csv" else ""
    return Reply(200, found.body, FORMATS[question.format] + charset, headers)


@route("GET", "/v1/lake", TAG, {200: LakeInfo})
async def list_tables(call: Call) -> Reply:
    """List the Parquet tables

    With their columns, and how far the lake is behind the log.
    """
    visible_app(call.caller)
    listed = [LakeTable(name, f"/v1/lake/{name}.parquet", tables.columns(name)) for name in tables.PUBLIC]
    return answer(LakeInfo(listed, await call.runtime.analytics.follower.lag()))


@route("GET", "/v1/lake/{table}", TAG, {200: (FORMATS["parquet"],)}, query=DownloadQuery)
async def download_table(call: Call) -> Reply:
    """Download a Parquet table

    `table` is `games.parquet`, `seats.parquet`, `events.parquet`, `facts.parquet`, `turns.parquet` or `draws.parquet`.
    It holds the finished games that the caller may count.
    """
    visible_app(call.caller)
    table, query = call.path("table").removesuffix(".parquet"), call.query(DownloadQuery)
    if table not in tables.PUBLIC:
        raise Problem(404, "table_not_found", f"There is no such table. The tables are: {', '.join(tables.PUBLIC)}.")
    if query.game is not None and query.game not in GAMES:
        raise bad_field("game", f"it must be one of {', '.join(GAMES)}")
    download = call.runtime.analytics.download(call.caller, table, query.game, query.fresh)
    reply = StreamedReply(await anext(download.chunks), download.chunks, FORMATS["parquet"])
    reply.raw_headers += [
        *_file_headers(f"{table}.parquet", download.as_of),
        (b"content-length", b"%d" % download.size),
    ]
    return reply


def _file_headers(name: str, as_of: datetime) -> Headers:
    return [
        (b"content-disposition", f'attachment; filename="{name}"'.encode()),
        (b"tablelog-as-of", msgspec.to_builtins(as_of).encode()),
    ]


def _preferred(accept: str) -> str:
    """The format that `Accept` rates highest; JSON if it names none."""
    best, best_quality = "json", 0.0
    for offer in accept.lower().split(","):
        media_type, *parameters = (part.strip() for part in offer.split(";"))
        try:
            quality = next((float(each[2:]) for each in parameters if each.startswith("q=")), 1.0)
        except ValueError:
            continue
        if media_type in _ACCEPTED and quality > best_quality:
            best, best_quality = _ACCEPTED[media_type], quality
    return best


ROUTES = [list_statistics, get_statistic, list_tables, download_table]
