"""Reading a request strictly.

Litestar's own readers take `"0"` for 0, ignore an unknown or repeated parameter, and bound no nesting.
The API refuses all of those and names the field, so these take their place.
"""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Annotated, Any, TypeVar
from urllib.parse import parse_qsl

import msgspec
from litestar import Request
from litestar.datastructures import State
from litestar.di import NamedDependency
from litestar.handlers import BaseRouteHandler
from litestar.params import PathParameter, SkipValidation
from litestar.types import Receive, Scope

from domain import strict_json
from service.access.callers import Caller
from service.problems import Problem, bad_field
from service.store.idempotency import IdempotencyKey, idempotency_key

MAX_BODY_BYTES = 64 * 1024  # unless a route sets `request_max_body_size`
MAX_QUERY_BYTES = 8 * 1024
MAX_IDEMPOTENCY_KEY_BYTES = 255

T = TypeVar("T")
RawHeaders = Mapping[bytes, bytes]
GameId = Annotated[str, PathParameter(name="id")]  # the guard `check_path` has checked it
PlayerId = Annotated[str, PathParameter(name="player")]  # see player_paths.py
Query = NamedDependency[SkipValidation[T]]  # `params: Query[SomeStruct]` is the whole query, read into that struct

_decoder: Callable[[Any], msgspec.json.Decoder[Any]] = cache(msgspec.json.Decoder)
_canonical = msgspec.json.Encoder(order="sorted").encode


class StrictRequest(Request[Caller, str, State]):
    """`user` is the caller and `auth` their credential, once a guard has found them."""

    __slots__ = ("_read",)
    _read: bytes

    async def body(self) -> bytes:
        """On a route that takes JSON, an empty body reads as `{}`."""
        if not hasattr(self, "_read"):
            max_bytes = self.route_handler.resolve_request_max_body_size() or MAX_BODY_BYTES
            self._read = await read_body(dict(self.scope["headers"]), self.receive, max_bytes)
        return self._read or (b"{}" if self.route_handler.parsed_data_field else b"")

    async def json(self) -> Any:
        """The body, as the type that the handler declares for `data`."""
        return decode_json(await self.body(), declared_type(self.route_handler, "data"))

    def idempotency_key(self, body: Any) -> IdempotencyKey | None:
        return read_idempotency_key(self.user, self.scope["path"], dict(self.scope["headers"]), body)


def declared_type(handler: BaseRouteHandler, parameter: str) -> Any:
    field = handler.parsed_fn_signature.parameters.get(parameter)
    return field and field.annotation


async def read_body(headers: RawHeaders, receive: Receive, max_bytes: int) -> bytes:
    stated = int(headers.get(b"content-length", 0))
    chunks, received = [], 0
    while stated <= max_bytes and received <= max_bytes:
        message: Any = await receive()
        chunks.append(message.get("body", b""))
        received += len(chunks[-1])
        if not message.get("more_body") and received <= max_bytes:
            if message["type"] != "http.request" or received < stated:
                raise Problem(400, "body_cut_short", "The connection closed before the body ended.")
            return b"".join(chunks)
    raise body_too_large(max_bytes)


def body_too_large(max_bytes: int) -> Problem:
    return Problem(413, "body_too_large", f"This route takes a body of at most {max_bytes} bytes.")


def decode_json(body: bytes, shape: type[T]) -> T:
    decoded: T = strict_json.decode(body or b"{}", _decoder(shape))
    return decoded


def query_pairs(scope: Scope) -> list[tuple[str, str]]:
    """The query's parameters. One with no value counts as absent."""
    raw = scope["query_string"]
    if len(raw) > MAX_QUERY_BYTES:
        raise Problem(400, "query_too_long", f"A query may hold at most {MAX_QUERY_BYTES} bytes.")
    try:
        return parse_qsl(raw.decode(), errors="strict")
    except ValueError:
        raise Problem(400, "invalid_text", "The query is not valid UTF-8.") from None


def read_query(scope: Scope, shape: type[T]) -> T:
    """A parameter may be repeated only if its field is a list."""
    parameters: dict[str, Any] = {}
    for name, value in query_pairs(scope):
        if "\0" in name + value:
            raise bad_field(ascii(name)[1:-1][:40], "it holds a NUL character")
        if name in _list_fields(shape):
            parameters.setdefault(name, []).append(value)
        elif name in parameters:
            raise bad_field(name[:40], "it is given twice")
        else:
            parameters[name] = value
    query: T = strict_json.convert(parameters, shape, strict=False)
    return query


def _find_list_fields(shape: Any) -> frozenset[str]:
    described = msgspec.inspect.type_info(shape)
    assert isinstance(described, msgspec.inspect.StructType)
    kinds = {field.encode_name: getattr(field.type, "type", field.type) for field in described.fields}
    return frozenset(name for name, kind in kinds.items() if isinstance(kind, msgspec.inspect.ListType))


_list_fields: Callable[[Any], frozenset[str]] = cache(_find_list_fields)


async def provide_params(request: StrictRequest) -> Any:
    return read_query(request.scope, declared_type(request.route_handler, "params"))


def address_of(request: StrictRequest) -> str:
    """The client's. Behind a trusted proxy, it is the one that the proxy names."""
    return request.client.host if request.client else ""


def raw_idempotency_key(headers: RawHeaders) -> bytes | None:
    key = headers.get(b"idempotency-key")
    if key is not None and not 0 < len(key) <= MAX_IDEMPOTENCY_KEY_BYTES:
        raise bad_field("Idempotency-Key", f"it must be 1 to {MAX_IDEMPOTENCY_KEY_BYTES} bytes long")
    return key


def read_idempotency_key(caller: Caller, path: str, headers: RawHeaders, body: Any) -> IdempotencyKey | None:
    """`body` is bytes, or what they were decoded to: JSON that differs only in spacing or order is the same."""
    key = raw_idempotency_key(headers)
    if key is None:
        return None
    content = body if isinstance(body, bytes) else _canonical(body)
    return idempotency_key(caller.request_proof, path.lower(), key, content)
