"""Statistics, and the Parquet tables behind them."""

from datetime import datetime
from functools import partial

import msgspec
from litestar import MediaType, Response, Router, get, post
from litestar.di import NamedDependency
from litestar.params import FromPath
from litestar.response import Stream
from msgspec import Struct
from msgspec.structs import replace

from domain.registry import GAMES
from projections.lake import tables
from projections.stats.catalogue import FILTERS, Catalogue, catalogue
from projections.stats.question import FORMATS, BadQuestion, boolean, choice, collect, read_selection, single
from service.analytics.analytics import Analytics, question_of
from service.analytics.follower import Lag
from service.analytics.own_statistics import own_question
from service.club.title_questions import question_about, title_asked_about
from service.http.guards import API_GUARDS, key_with_role
from service.http.requests import Query, StrictRequest, query_pairs
from service.http.responses import Started, attachment_header, streamed_file
from service.http.stats_shapes import DownloadQuery, SqlAnswer, SqlBody, SqlQuery, StatsAnswer, StatsQuery
from service.problems import Problem, bad_field
from service.store.database import Database

_ACCEPTED = {media_type: name for name, media_type in FORMATS.items()} | {"application/x-parquet": "parquet"}
_KEYS_ONLY = [key_with_role("analyst", "app", "referee", to="read the Parquet tables")]


class LakeTable(Struct):
    name: str
    path: str
    columns: dict[str, str]


class LakeInfo(Struct):
    tables: list[LakeTable]
    lag: Lag


@get("/stats")
async def list_statistics() -> Catalogue:
    """List the statistics

    Each with its definition, its groupings, and the columns that a chart of it needs.
    """
    return catalogue()


# `question_of` reads the query, since each statistic adds parameters of its own.
@get(
    "/stats/{game:str}/{statistic:str}", opt={"query": StatsQuery, "produces": (StatsAnswer, *[*FORMATS.values()][1:])}
)
async def get_statistic(
    request: StrictRequest,
    game: FromPath[str],
    statistic: FromPath[str],
    analytics: NamedDependency[Analytics],
    database: NamedDependency[Database],
) -> Response[bytes]:
    """Get a statistic

    Over finished games, with undone moves left out. `low` and `high` bound a 95% interval, or are null with a `reason`.
    Admins and analysts count every game, apps and referees their own app's. A filter given twice takes either value.
    A player's token gets the statistic as with `player` set to them. `game` may be one of the app's titles, and
    `app` then says whose, for an admin's or an analyst's key.
    """
    preferred = _preferred(request.headers.get("accept", ""))
    caller, pairs = request.user, query_pairs(request.scope)
    read = partial(own_question, caller.player) if caller.player else partial(question_of, caller)
    title = await title_asked_about(database, caller, game, pairs, statistic)
    question = question_about(title, game, pairs, lambda kind, given: read(kind, statistic, given, preferred))
    found = await analytics.answer(question)
    if question.format == "json":
        return Response(found.body, media_type=MediaType.JSON)
    headers = _file_headers(f"{game}-{question.name}.{question.format}", found.as_of)
    headers |= {"tablelog-games": str(found.games), "tablelog-excluded": msgspec.json.encode(found.excluded).decode()}
    headers["tablelog-mixed"] = msgspec.json.encode(found.mixed).decode()
    return Response(found.body, media_type=FORMATS[question.format], headers=headers)


@post(
    "/sql",
    guards=[key_with_role("analyst", to="ask in SQL")],
    status_code=200,
    opt={"reads_only": True, "produces": (SqlAnswer, *[*FORMATS.values()][1:])},
)
async def ask_in_sql(
    request: StrictRequest, data: SqlBody, params: Query[SqlQuery], analytics: NamedDependency[Analytics]
) -> Response[bytes]:
    """Ask in SQL

    One read-only query over the lake's tables, with an admin's or an analyst's key.
    It can reach no file, network, extension or setting.
    """
    name = data.format or params.format or _preferred(request.headers.get("accept", ""))
    body, as_of = await analytics.own_query(request.user, data.sql, name, fresh=data.fresh or params.fresh)
    headers = {} if name == "json" else _file_headers(f"query.{name}", as_of)
    return Response(body, media_type=FORMATS[name], headers=headers)


@get("/lake", guards=_KEYS_ONLY)
async def list_tables(analytics: NamedDependency[Analytics]) -> LakeInfo:
    """List the Parquet tables

    With their columns, and how far the lake is behind the log.
    """
    listed = [LakeTable(name, f"/v1/lake/{name}.parquet", tables.columns(name)) for name in tables.DOCUMENTED]
    return LakeInfo(listed, await analytics.follower.lag())


@get(
    "/lake/{table:str}",
    guards=_KEYS_ONLY,
    opt={"query": DownloadQuery, "produces": (FORMATS["parquet"], FORMATS["csv"])},
)
async def download_table(
    request: StrictRequest,
    table: FromPath[str],
    analytics: NamedDependency[Analytics],
    database: NamedDependency[Database],
) -> Stream:
    """Download a table

    `table` is a name from `GET /v1/lake` with `.parquet` or `.csv`, such as `games.parquet`.
    It holds the games that the caller may count and that pass the statistics' filters.
    """
    table, _, suffix = table.partition(".")
    if table not in tables.DOCUMENTED or suffix not in ("", "parquet", "csv"):
        known = ", ".join(tables.DOCUMENTED)
        raise Problem(404, "table_not_found", f"There is no such table. The tables are: {known}, as .parquet or .csv.")
    try:
        given = collect(query_pairs(request.scope), [*FILTERS, "game", "format", "fresh"])
        game = single("game", given)
        title = await title_asked_about(database, request.user, game, ()) if game and game not in GAMES else None
        selection = read_selection(given, choice("game", game, list(GAMES)) if game and not title else None, None)
        if title:
            selection = replace(selection, app=title.app, filters=selection.filters | {"kind": [title.name]})
        name = choice("format", single("format", given) or suffix or "parquet", ("parquet", "csv"))
        fresh = boolean("fresh", single("fresh", given) or "false") == "true"
    except BadQuestion as error:
        raise bad_field(error.parameter, error.cause) from None
    if given["card"] and "card" not in tables.columns(table):
        raise bad_field("card", f"the table {table} has no card to filter by")
    download = analytics.download(request.user, table, name, selection, fresh)
    chunks = await Started.start(download.chunks)
    headers = _file_headers(f"{table}.{name}", download.as_of) | {"content-length": str(download.size)}
    return streamed_file(chunks, FORMATS[name], headers)


def _file_headers(name: str, as_of: datetime) -> dict[str, str]:
    return attachment_header(name) | {"tablelog-as-of": msgspec.to_builtins(as_of)}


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


ROUTER = Router(
    "/v1",
    route_handlers=[list_statistics, get_statistic, ask_in_sql, list_tables, download_table],
    guards=[*API_GUARDS, key_with_role("analyst", "app", "referee", to="read statistics", or_player=True)],
    tags=["Statistics"],
)
