"""Games known only by their result."""

from litestar import Response, Router, post
from litestar.di import NamedDependency

from service.club.results.entry import ResultEntry, is_one_result
from service.club.results.shapes import MAX_FILE_BYTES, EnteredResults, NewResult, ResultsQuery
from service.files.workbook import ODS, XLSX
from service.http.guards import API_GUARDS, key_with_role
from service.http.requests import MAX_BODY_BYTES, Query, StrictRequest, body_too_large, decode_json
from service.http.uploads import Uploads


@post(
    "/v1/results",
    guards=[key_with_role("app", "referee", to="enter results")],
    request_max_body_size=MAX_FILE_BYTES,
    opt={"consumes": (NewResult, "text/csv", XLSX, ODS), "statuses": [200]},
)
async def enter_results(
    request: StrictRequest,
    params: Query[ResultsQuery],
    uploads: NamedDependency[Uploads],
    results: NamedDependency[ResultEntry],
) -> Response[EnteredResults]:
    """Enter results

    One as JSON, or many from CSV or a workbook with a row for each player or for each game. All are stored or none,
    and a file that is sent again adds nothing. They count for players, ratings and standings, and in no statistic of
    play. A dry run answers 200.
    """
    async with uploads.read(request) as body:
        key = request.idempotency_key(request.scope["query_string"] + b"\n" + body)
        if not is_one_result(body):
            entered = await results.enter_file(request.user, body, params, key)
        elif len(body) > MAX_BODY_BYTES:
            raise body_too_large(MAX_BODY_BYTES)
        else:
            entered = await results.enter_one(request.user, decode_json(body, NewResult), params, key)
    headers = {"location": f"/v1/games/{entered.id}"} if entered.id else {}
    return Response(entered, status_code=200 if params.dry_run else 201, headers=headers)


ROUTER = Router("/", route_handlers=[enter_results], guards=API_GUARDS, tags=["Records"])
