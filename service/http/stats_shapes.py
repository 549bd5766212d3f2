"""A statistic's question and answer, as the OpenAPI document describes them."""

from datetime import datetime
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from projections.stats.catalogue import FILTERS
from service.shapes import Body


class StatsQuery(Body):
    """For the OpenAPI document. `read_question` reads the query, since statistics add parameters of their own."""

    simulated: Annotated[bool, Meta(description=FILTERS["simulated"])] | None = None
    ruleset: Annotated[str, Meta(description=FILTERS["ruleset"])] | None = None
    card_set: Annotated[str, Meta(description=FILTERS["card_set"])] | None = None
    player_count: Annotated[int, Meta(ge=1, le=100)] | None = None
    dealing: Literal["server", "table"] | None = None
    player: Annotated[str, Meta(description=FILTERS["player"])] | None = None
    bot: Literal["random", "greedy", "none"] | None = None
    imported: bool | None = None
    tag: Annotated[str, Meta(description=FILTERS["tag"])] | None = None
    since: Annotated[str, Meta(description=FILTERS["from"])] | None = field(default=None, name="from")
    to: Annotated[str, Meta(description=FILTERS["to"])] | None = None
    by: Annotated[str, Meta(description="Up to three groupings, with commas.")] | None = None
    compare: Annotated[str, Meta(description="Two groups of the first `by`, as `A,B`.")] | None = None
    format: Literal["json", "csv", "parquet", "arrow"] = "json"
    fresh: bool = False


class StatsAnswer(Struct):
    """`GET /v1/stats` names the columns of each statistic's rows. All committed before `as_of` is counted."""

    rows: list[dict[str, Any]]
    games: int
    excluded: dict[str, int]
    as_of: datetime
