"""Games known only by their result."""

import asyncio
from typing import Any

from litestar import MediaType, Response, Router, post
from litestar.di import NamedDependency

from service.club.results.entry import ResultEntry, as_json, is_one_result
from service.club.results.file_task import FileTask
from service.club.results.shapes import MAX_FILE_BYTES, EnteredResults, NewResult, ResultsQuery
from service.files.workbook import ODS, XLSX
from service.http.guards import API_GUARDS, key_with_role
from service.http.requests import MAX_BODY_BYTES, Query, StrictRequest, body_too_large, decode_json
from service.http.uploads import Uploads


@post(
    "/v1/results",
    guards=[key_with_role("app", "referee", to="enter results")],
    request_max_body_size=MAX_FILE_BYTES,
    opt={"consumes": (NewResult, "text/csv", "application/xml", XLSX, ODS), "statuses": [200]},
)
async def enter_results(
    request: StrictRequest,
    params: Query[ResultsQuery],
    uploads: NamedDependency[Uploads],
    results: NamedDependency[ResultEntry],
) -> Response[EnteredResults]:
    """Enter results

    One as JSON, or many from CSV, a workbook, BG Stats' JSON or BoardGameGeek's XML. All are stored or none, unless
    `skip_faulty`, and a file that is sent again adds nothing. They count for players, ratings and standings, and in no
    statistic of play. A dry run answers 200.
    """
    status = 200 if params.dry_run else 201
    async with uploads.read(request) as body:
        query = request.scope["query_string"] + b"\n"
        if not is_one_result(body):
            key = await asyncio.to_thread(request.idempotency_key, query + body)
            encoded: Any = await results.enter_file(FileTask(request.user, body, params, key), as_json)
            return Response(encoded, status_code=status, media_type=MediaType.JSON)
        if len(body) > MAX_BODY_BYTES:
            raise body_too_large(MAX_BODY_BYTES)
        key = request.idempotency_key(query + body)
        entered = await results.enter_one(request.user, decode_json(body, NewResult), params, key)
    return Response(entered, status_code=status, headers={"location": f"/v1/games/{entered.id}"} if entered.id else {})


ROUTER = Router("/", route_handlers=[enter_results], guards=API_GUARDS, tags=["Records"])
