"""A failure is answered in people's words: as a page, or as the API's problem if the console's script asked."""

from typing import Any

from litestar import Request, Response

from service.http.errors import problem_of, problem_response
from service.problems import Problem
from service.web import browser
from service.web.messages import explain, field_of
from service.web.responses import render
from service.web.session import session_of

_PLAY_STOOD = " If it stood all the same, use “Enter a play that broke a rule”."
_LATER_MOVE_STOOD = " If it stood all the same, choose “Let it stand” above."
_HEADINGS = {
    403: "This is not open to you",
    404: "There is nothing here",
    413: "That is too large",
    429: "The server is busy",
    500: "Something went wrong",
    503: "The server is busy",
}


def handle_error(request: Request[Any, Any, Any], error: Exception) -> Response[bytes]:
    problem, session = problem_of(request, error), session_of(request)
    detail = explain(problem, session.names, session.rules) if session else explain(problem)
    if session and session.scorekeeper and problem.extra.get("waivable"):
        detail += _LATER_MOVE_STOOD if "version" in problem.extra else _PLAY_STOOD
    if browser.sent_by_script(request):
        response = problem_response(Problem(problem.status, problem.code, detail, **problem.extra))
        if field := field_of(problem):
            response.headers["x-console-field"] = field
        return response
    if problem.status == 401:
        asked_for = f"{request.scope['path']}?{request.scope['query_string'].decode('latin-1')}"
        return render("sign_in.html", 401, refusal=detail, back=asked_for if request.method == "GET" else "")
    heading = _HEADINGS.get(problem.status, "That did not work")
    return render("problem.html", problem.status, heading=heading, detail=detail, code=problem.code)
