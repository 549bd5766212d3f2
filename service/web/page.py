"""Declares a page of the console, and renders it."""

from collections.abc import Awaitable, Callable
from functools import cache, wraps
from hashlib import sha256
from http import HTTPStatus
from importlib.resources import files
from typing import TYPE_CHECKING, Any, Literal
from urllib.parse import urlencode

from litestar.handlers import HTTPRouteHandler

from domain.registry import GAMES
from domain.standard_cards import PACK
from service.access.callers import Caller, unauthorized
from service.problems import EXPLAINED, Problem, as_problem
from service.web import browser, wording
from service.web.call import Call
from service.web.reply import Headers, Reply, problem_reply
from service.web.route import route

if TYPE_CHECKING:
    from jinja2 import Environment

Handler = Callable[[Call], Awaitable[Reply]]

HTML = "text/html; charset=utf-8"
POLICY = (
    b"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    b"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_GUARDS = ((b"content-security-policy", POLICY), (b"referrer-policy", b"same-origin"))
_STATIC_TYPES = {"css": "text/css; charset=utf-8", "js": "text/javascript; charset=utf-8", "svg": "image/svg+xml"}


def page(method: Literal["GET", "POST"], path: str) -> Callable[[Handler], HTTPRouteHandler]:
    def declare(handler: Handler) -> HTTPRouteHandler:
        @wraps(handler)
        async def guarded(call: Call) -> Reply:
            try:
                if method == "POST":
                    browser.check_own_form(call)
                return await handler(call)
            except EXPLAINED as error:
                return _explained(call, as_problem(error))

        guarded.__name__ = f"console_{handler.__name__}"
        return route(method, path, "Console", {}, public=True)(guarded)  # the OpenAPI document leaves this tag out

    return declare


def _explained(call: Call, problem: Problem) -> Reply:
    if browser.sent_by_script(call):
        return problem_reply(problem)
    if problem.status == 401:
        back = call.scope["path"] + "?" + call.scope["query_string"].decode("latin-1")
        return render(call, "sign_in.html", 401, refusal=problem.detail, back=back * (call.scope["method"] == "GET"))
    return render(call, "problem.html", problem.status, problem=problem, phrase=HTTPStatus(problem.status).phrase)


async def identify(call: Call, credential: str) -> Caller:
    call.caller = await call.runtime.authenticator.identify(credential)
    return call.caller


async def key_holder(call: Call) -> Caller:
    key = browser.credentials(call).get(browser.KEY)
    if key is None:
        raise unauthorized("Sign in with a key to see this page.")
    return await identify(call, key)


def render(call: Call, template: str, status: int = 200, headers: Headers = (), /, **context: Any) -> Reply:
    signed_in = browser.KEY in browser.credentials(call)
    text = templates().get_template(template).render(context, signed_in=signed_in, path=call.scope["path"])
    if status in (429, 503):
        headers = [*headers, (b"retry-after", b"1")]
    return Reply(status, text.encode(), HTML, [*_GUARDS, *headers])


def redirect(location: str, headers: Headers = ()) -> Reply:
    return Reply(303, b"", HTML, [*_GUARDS, (b"location", location.encode()), *headers])


def link(path: str, parameters: dict[str, Any]) -> str:
    query = urlencode({name: value for name, value in parameters.items() if value not in (None, "")}, doseq=True)
    return f"{path}?{query}" if query else path


@cache
def templates() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("service.web"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals |= {"static": _static_link, "link": link, "games": GAMES}
    environment.filters |= wording.FILTERS
    environment.tests |= {"standard_card": PACK.__contains__}
    return environment


@cache
def _static_files() -> dict[str, bytes]:
    return {file.name: file.read_bytes() for file in files("service.web").joinpath("static").iterdir()}


@cache
def _static_link(name: str) -> str:
    return f"/static/{name}?{sha256(_static_files()[name]).hexdigest()[:12]}"


@page("GET", "/static/{name}")
async def static_file(call: Call) -> Reply:
    name = call.path("name")
    if name not in _static_files():
        raise Problem(404, "not_found", "There is no such file.")
    reply = Reply(200, _static_files()[name], _STATIC_TYPES[name.rpartition(".")[2]])
    # Pages link to a file by its content's hash, so it never has to be asked for twice.
    reply.raw_headers = [header for header in reply.raw_headers if header[0] != b"cache-control"]
    reply.raw_headers.append((b"cache-control", b"public, max-age=31536000, immutable"))
    return reply
