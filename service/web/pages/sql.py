"""A page for a query of one's own."""

from typing import Any

import msgspec
from litestar import Response, Router, get, post
from litestar.di import NamedDependency
from litestar.response import Template

from projections.lake import tables
from projections.stats.examples import EXAMPLES
from projections.stats.question import FORMATS
from service.analytics.analytics import Analytics, require_sql_role
from service.http.requests import Query, StrictRequest
from service.http.responses import attachment
from service.http.stats_shapes import SqlAnswer
from service.problems import Problem, bad_field
from service.web.guards import signed_in
from service.web.requests import Form
from service.web.responses import render

MAX_ROWS = 300  # on the page; a download has them all


class ExampleQuery(msgspec.Struct):
    example: int = 0


def _page(query: str, status: int = 200, **outcome: Any) -> Template:
    columns = {table: tables.columns(table) for table in tables.DOCUMENTED}
    context = {"answer": None, "refusal": None, **outcome}
    return render("sql.html", status, query=query, examples=EXAMPLES, tables=columns, **context)


def _text(value: object) -> str:
    return "" if value is None else value if isinstance(value, str) else msgspec.json.encode(value).decode()


@get("/")
async def sql_page(request: StrictRequest, params: Query[ExampleQuery]) -> Template:
    require_sql_role(request.user)
    return _page(list(EXAMPLES.values())[params.example % len(EXAMPLES)])


@post("/", status_code=200, reads_only=True)
async def run_sql(request: StrictRequest, form: Form, analytics: NamedDependency[Analytics]) -> Response[Any]:
    require_sql_role(request.user)
    query, format_name = form.get("sql", ""), form.get("format", "json")
    if format_name not in FORMATS:
        raise bad_field("format", f"it must be one of {', '.join(FORMATS)}")
    try:
        body, _ = await analytics.own_query(request.user, query, format_name, fresh=True)
    except Problem as problem:
        return _page(query, problem.status, refusal=problem.message)
    if format_name != "json":
        return attachment(body, FORMATS[format_name], f"query.{format_name}")
    answer = msgspec.json.decode(body, type=SqlAnswer)
    return _page(query, answer=answer, body=[[_text(cell) for cell in row.values()] for row in answer.rows[:MAX_ROWS]])


ROUTER = Router("/stats/sql", route_handlers=[sql_page, run_sql], guards=[signed_in])
