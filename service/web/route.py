"""Declares a route once: for Litestar, for the OpenAPI document, and for the check of its caller."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any, Literal

from litestar import Request
from litestar.handlers import HTTPRouteHandler
from litestar.types import Receive, Scope, Send
from msgspec import Struct

from service.problems import EXPLAINED, as_problem
from service.shapes import Body
from service.web.call import Call
from service.web.reply import Reply, problem_reply

Handler = Callable[[Call], Awaitable[Reply]]


class Operation(Struct, frozen=True):
    """`body` and each reply are a msgspec type, a `PerGame`, None, or a tuple of those and of media types."""

    method: str
    path: str
    handler: Handler
    tag: str
    replies: Mapping[int, Any]
    body: Any
    query: type[Struct] | None
    public: bool


class PerGame(Struct, frozen=True):
    """A shape that differs by game: a generic struct, filled in with each game's `move`, `fact` or `table`."""

    generic: Any
    parameters: tuple[Literal["move", "order", "fact", "table", "view"], ...]


class AnyOf(Struct, frozen=True):
    """One of several structs that have no tag, so that msgspec cannot make a union of them."""

    shapes: tuple[Any, ...]


class _NoQuery(Body):
    pass


def route(
    method: Literal["GET", "POST", "PUT", "DELETE"],
    path: str,
    tag: str,
    replies: Mapping[int, Any],
    *,
    body: Any = None,
    query: type[Struct] | None = None,
    public: bool = False,
    hot: bool = False,
) -> Callable[[Handler], HTTPRouteHandler]:
    """The handler's name is the operation's id, and its docstring the summary and description.

    A `hot` route answers from its own middleware, which saves Litestar's building and injecting of arguments.
    """

    def declare(handler: Handler) -> HTTPRouteHandler:
        async def respond(call: Call) -> Reply:
            try:
                if not public:
                    game_id = call.scope["path_params"].get("id")
                    call.caller = await call.runtime.authenticator.identify(call.credential, game_id)
                    if query is None and call.scope["query_string"]:
                        call.query(_NoQuery)  # so that `?dry_run=true` is never silently ignored
                return await handler(call)
            except EXPLAINED as error:
                return problem_reply(as_problem(error))

        async def endpoint(request: Request[Any, Any, Any]) -> Reply:
            return await respond(Call(request.scope, request.receive, request.app.state["runtime"]))

        async def short_cut(scope: Scope, receive: Receive, send: Send) -> None:
            reply = await respond(Call(scope, receive, scope["litestar_app"].state["runtime"]))
            await reply(scope, receive, send)

        return HTTPRouteHandler(
            path.replace("}", ":str}").replace(":path:str}", ":path}"),
            http_method=method,
            name=handler.__name__,
            status_code=200,
            include_in_schema=False,
            middleware=[lambda app: short_cut] if hot else None,
            opt={"operation": Operation(method, path, handler, tag, replies, body, query, public)},
        )(endpoint)

    return declare
