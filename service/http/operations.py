"""What the OpenAPI document says of a route, read from its handler's signature.

A handler adds what a signature cannot say through `opt`:

- `statuses`: successes other than its `status_code`, with the same body.
- `consumes` and `produces`: media types of files, and shapes that the handler reads or writes itself.
- `query`: the struct that describes a query that the handler reads itself.
- `credential`: `none` or `optional`, on a route whose guards ask for none.
- `pending`: the shape of a 202, which says to ask again.
- `expires`: what the route names may be gone, with 410.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, Literal, get_args, get_origin

from litestar import Response, Router
from litestar.handlers import HTTPRouteHandler
from litestar.params import HeaderParameter
from litestar.routes import HTTPRoute
from msgspec import Struct

from domain.match.facts import Fact
from domain.match.moves import Command
from domain.match.views import View
from service.games.commands.moves import PostedMove
from service.http.commands import CommandQuery
from service.http.requests import declared_type

GamePart = Literal["move", "command", "fact", "table", "view"]
# In a signature, each of these stands for the type that the game in question has in its place.
_GAME_PARTS: dict[Any, GamePart] = {PostedMove: "move", Command: "command", Fact: "fact", View: "view"}


class Header(Struct, frozen=True):
    name: str
    description: str


class Operation(Struct, frozen=True):
    """`body` and each reply are a msgspec type, a `PerGame`, None, or a tuple of those and of media types."""

    method: str
    path: str
    handler: Callable[..., Any]  # its name is the operation's id, and its docstring the summary and description
    tag: str
    replies: Mapping[int, Any]
    body: Any
    query: type[Struct] | None
    public: bool
    headers: tuple[Header, ...] = ()
    credential: Literal["required", "optional", "none"] = "required"
    expires: bool = False


class PerGame(Struct, frozen=True):
    """A shape that differs by game: a generic struct, filled in with each game's `move`, `fact` or `table`."""

    generic: Any
    parameters: tuple[GamePart, ...]


class AnyOf(Struct, frozen=True):
    """One of several structs that have no tag, so that msgspec cannot make a union of them."""

    shapes: tuple[Any, ...]


def operations(router: Router) -> Iterator[Operation]:
    for route in router.routes:
        for handler in route.route_handlers if isinstance(route, HTTPRoute) else ():
            if handler.resolve_include_in_schema():
                yield _operation(route.path_format, handler)


def _operation(path: str, handler: HTTPRouteHandler) -> Operation:
    parameters, opt = handler.parsed_fn_signature.parameters, handler.opt
    is_command = "command" in parameters
    statuses = [handler.status_code, *opt.get("statuses", ()), *([200] if is_command else [])]
    reply = _with_files(_returned(handler), opt.get("produces", ()))
    headers = [field.kwarg_definition for field in parameters.values()]
    pending = {202: opt["pending"]} if "pending" in opt else {}
    [method] = handler.http_methods
    return Operation(
        method,
        path,
        handler.fn,
        handler.resolve_tags()[0],
        {status: None if status == 304 else reply for status in statuses} | pending,
        _with_files(_per_game(declared_type(handler, "data")), opt.get("consumes", ())),
        CommandQuery if is_command else opt.get("query") or declared_type(handler, "params"),
        not handler.resolve_guards(),
        tuple(Header(each.name or "", each.description or "") for each in headers if isinstance(each, HeaderParameter)),
        opt.get("credential", "required" if handler.resolve_guards() else "none"),
        opt.get("expires", False),
    )


def _returned(handler: HTTPRouteHandler) -> Any:
    returned = handler.parsed_fn_signature.return_type
    shape = next(iter(returned.args), None) if returned.is_subclass_of(Response) else returned.annotation
    return None if shape in (None, type(None), bytes) else _per_game(shape)


def _per_game(shape: Any) -> Any:
    if shape in _GAME_PARTS:
        return PerGame(None, (_GAME_PARTS[shape],))
    if (arguments := get_args(shape)) and all(each in _GAME_PARTS for each in arguments):
        return PerGame(get_origin(shape), tuple(_GAME_PARTS[each] for each in arguments))
    return shape


def _with_files(shape: Any, files: tuple[Any, ...]) -> Any:
    if not files:
        return shape
    return files if shape is None else (shape, *files)
