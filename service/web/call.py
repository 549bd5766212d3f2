"""One request: its caller, its query and its body, each checked against its limits."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar
from urllib.parse import parse_qsl

import msgspec
from litestar.types import Receive

from domain import strict_json
from service.access.callers import Caller, unauthorized
from service.app.runtime import Runtime
from service.games.commands.handler import CommandOptions
from service.problems import Problem, bad_field, no_such_game
from service.shapes import Body
from service.store.idempotency import IdempotencyKey, idempotency_key

MAX_BODY_BYTES = 64 * 1024
MAX_QUERY_BYTES = 8 * 1024
MAX_IDEMPOTENCY_KEY_BYTES = 255

T = TypeVar("T")
_GAME_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_decoder: Callable[[Any], msgspec.json.Decoder[Any]] = cache(msgspec.json.Decoder)
_canonical = msgspec.json.Encoder(order="sorted").encode


class CommandQuery(Body):
    dry_run: bool = False


class Call:
    __slots__ = ("caller", "headers", "receive", "runtime", "scope")
    caller: Caller  # set before the handler runs, on every route that is not public

    def __init__(self, scope: Any, receive: Receive, runtime: Runtime) -> None:
        self.scope, self.receive, self.runtime = scope, receive, runtime
        self.headers: dict[bytes, bytes] = dict(scope["headers"])

    def header(self, name: bytes) -> str:
        return self.headers.get(name, b"").decode("latin-1")

    @property
    def credential(self) -> str:
        scheme, _, credential = self.header(b"authorization").partition(" ")
        if scheme.lower() != "bearer" or not credential:
            raise unauthorized("Send a key or a token as `Authorization: Bearer …`.")
        return credential.strip()

    def path(self, name: str) -> str:
        value: str = self.scope["path_params"][name]
        if "\0" in value:
            raise bad_field(name, "it holds a NUL character")
        return value

    @property
    def game_id(self) -> str:
        game_id: str = self.scope["path_params"]["id"].lower()
        if not _GAME_ID.fullmatch(game_id):
            raise no_such_game()
        return game_id

    def pairs(self) -> list[tuple[str, str]]:
        """The query's parameters. One with no value counts as absent."""
        raw: bytes = self.scope["query_string"]
        if len(raw) > MAX_QUERY_BYTES:
            raise Problem(400, "query_too_long", f"A query may hold at most {MAX_QUERY_BYTES} bytes.")
        try:
            return parse_qsl(raw.decode(), errors="strict")
        except ValueError:
            raise Problem(400, "invalid_text", "The query is not valid UTF-8.") from None

    def parameters(self) -> dict[str, str]:
        parameters: dict[str, str] = {}
        for name, value in self.pairs():
            if "\0" in name + value:
                raise bad_field(ascii(name)[1:-1][:40], "it holds a NUL character")
            if name in parameters:
                raise bad_field(name[:40], "it is given twice")
            parameters[name] = value
        return parameters

    def query(self, shape: type[T]) -> T:
        query: T = strict_json.convert(self.parameters(), shape, strict=False)
        return query

    async def data(self, max_bytes: int = MAX_BODY_BYTES) -> bytes:
        stated = self.headers.get(b"content-length")
        size = int(stated) if stated else 0
        chunks, received = [], 0
        while size <= max_bytes:
            message: Any = await self.receive()
            if message["type"] != "http.request":
                raise Problem(400, "body_cut_short", "The connection closed before the body ended.")
            chunks.append(message.get("body", b""))
            size = received = received + len(chunks[-1])
            if not message.get("more_body") and size <= max_bytes:
                return b"".join(chunks)
        raise Problem(413, "body_too_large", f"This route takes a body of at most {max_bytes} bytes.")

    async def body(self, shape: type[T], max_bytes: int = MAX_BODY_BYTES) -> T:
        """An empty body reads as `{}`."""
        body: T = strict_json.decode(await self.data(max_bytes) or b"{}", _decoder(shape))
        return body

    def request(self, body: Any) -> IdempotencyKey | None:
        """The idempotency key, if there is one. Bodies that differ only in spacing or order are the same."""
        key = self.headers.get(b"idempotency-key")
        if key is None:
            return None
        if not 0 < len(key) <= MAX_IDEMPOTENCY_KEY_BYTES:
            raise bad_field("Idempotency-Key", f"it must be 1 to {MAX_IDEMPOTENCY_KEY_BYTES} bytes long")
        content = body if isinstance(body, bytes) else _canonical(body)
        return idempotency_key(self.caller.proof, self.scope["path"].lower(), key, content)

    def terms(self, body: Any) -> CommandOptions:
        dry_run = bool(self.scope["query_string"]) and self.query(CommandQuery).dry_run
        minimal = b"return=minimal" in self.headers.get(b"prefer", b"").lower()
        return CommandOptions(None if dry_run else self.request(body), dry_run, not minimal)
