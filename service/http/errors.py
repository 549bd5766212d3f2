"""Every failure is answered as `application/problem+json`."""

import logging
from http import HTTPStatus
from typing import Any

import msgspec
from litestar import Request, Response
from litestar.exceptions import HTTPException, MethodNotAllowedException
from msgspec import Struct

from service.http.methods import allow_header
from service.http.requests import body_too_large
from service.http.responses import ALWAYS
from service.problems import EXPLAINED, Problem, as_problem

PROBLEM_JSON = "application/problem+json"

log = logging.getLogger(__name__)


class ProblemDetails(Struct, omit_defaults=True):
    """`code` is stable. `index` (in a batch), `row` (in a sheet) and `version` say where, when they apply.

    `waivable` says that the referee could let the move stand, by sending it with a `waiver`.
    With `ambiguous_player`, `players` are those whom `name` could mean.
    With `cursor_lost`, `resume_after` is the cursor to go on from.
    `values` are what `detail` speaks of, such as `seat`, `card` and `field`, for a client that words it itself.
    """

    title: str
    status: int
    code: str
    detail: str
    index: int | None = None
    row: int | None = None
    version: int | None = None
    waivable: bool = False
    name: str | None = None
    players: list[dict[str, str]] = []
    resume_after: str | None = None
    values: dict[str, Any] = {}


def explain(error: Exception) -> Problem:
    if isinstance(error, EXPLAINED):
        return as_problem(error)
    log.error("Unhandled error", exc_info=error)
    return Problem(500, "internal_error", "The server failed. Its log has the cause.")


def problem_of(request: Request[Any, Any, Any], error: Exception) -> Problem:
    if not isinstance(error, HTTPException) or error.status_code >= 500:
        return explain(error)
    if error.status_code == 413:
        return body_too_large(request.route_handler.resolve_request_max_body_size() or 0)
    if error.status_code == 404:
        return Problem(404, "not_found", "There is no such route. /docs lists them.")
    return Problem(error.status_code, HTTPStatus(error.status_code).name.lower(), f"{error.detail}.")


def problem_response(problem: Problem) -> Response[bytes]:
    status, headers = problem.status, dict(ALWAYS)
    if status in (429, 503):
        headers["retry-after"] = "1"
    elif status == 401:
        headers["www-authenticate"] = "Bearer"
    details = ProblemDetails(HTTPStatus(status).phrase, status, problem.code, problem.detail, **problem.extra)
    details.values = problem.values
    return Response(msgspec.json.encode(details), status_code=status, media_type=PROBLEM_JSON, headers=headers)


def raw_problem(problem: Problem) -> tuple[list[tuple[bytes, bytes]], bytes]:
    """Its headers and body, for a refusal that is sent before Litestar has the request."""
    response = problem_response(problem)
    headers = response.headers | {"content-type": PROBLEM_JSON, "content-length": len(response.content)}
    return [(name.encode(), str(value).encode()) for name, value in headers.items()], response.content


def handle_error(request: Request[Any, Any, Any], error: Exception) -> Response[bytes]:
    response = problem_response(problem_of(request, error))
    if isinstance(error, MethodNotAllowedException) and error.headers:
        response.headers["allow"] = allow_header(error.headers["allow"].split(", "))
    return response
