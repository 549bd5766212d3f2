"""A failure is answered as a page, or as the API's problem if the console's script asked."""

from http import HTTPStatus
from typing import Any

from litestar import Request, Response

from service.http.errors import problem_of, problem_response
from service.web import browser
from service.web.responses import render


def handle_error(request: Request[Any, Any, Any], error: Exception) -> Response[bytes]:
    problem = problem_of(request, error)
    if browser.sent_by_script(request):
        return problem_response(problem)
    if problem.status == 401:
        asked_for = f"{request.scope['path']}?{request.scope['query_string'].decode('latin-1')}"
        return render("sign_in.html", 401, refusal=problem.detail, back=asked_for if request.method == "GET" else "")
    return render("problem.html", problem.status, problem=problem, phrase=HTTPStatus(problem.status).phrase)
