"""A statistic's question and answer, as the OpenAPI document describes them."""

from datetime import datetime
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from service.shapes import Body


class StatsQuery(Body):
    """What every statistic takes. The document adds the filters and each statistic's own, from the catalogue."""

    by: Annotated[str, Meta(description="Up to three groupings, with commas.")] | None = None
    compare: Annotated[str, Meta(description="Two groups of the first `by`, as `A,B`.")] | None = None
    format: Literal["json", "csv", "parquet", "arrow", "xlsx"] = "json"
    fresh: bool = False


class StatsAnswer(Struct):
    """All that was committed before `as_of` is counted. `mixed` names groupings whose groups differ and are pooled."""

    rows: list[dict[str, Any]]
    games: int
    excluded: dict[str, int]
    as_of: datetime
    mixed: list[str] = []


class DownloadQuery(Body):
    """The document adds the statistics' filters."""

    game: str | None = None
    fresh: bool = False
    format: Literal["parquet", "csv"] | None = None


class SqlQuery(Body):
    format: Literal["json", "csv", "parquet", "arrow", "xlsx"] | None = None
    fresh: bool = False


class SqlBody(SqlQuery, kw_only=True):
    """One read-only query in DuckDB's SQL, over the tables of `GET /v1/lake`."""

    sql: str


class SqlAnswer(Struct):
    rows: list[dict[str, Any]]
    columns: list[str]
    as_of: datetime
