"""JSON from outside: bounded in depth, and free of the characters that Postgres cannot store."""

import json
import re
from collections.abc import Iterator
from itertools import accumulate
from typing import Any, TypeVar

import msgspec

from domain.field_errors import field_error, syntax_error
from domain.message import Explained, Message, field_message

MAX_DEPTH = 16
T = TypeVar("T")

_STRINGS = re.compile(rb'"[^"\\]*+(?:\\.[^"\\]*+)*+"?', re.DOTALL)
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
_SUSPECT_ESCAPE = re.compile(rb"\\u(?:0000|[dD][89a-fA-F])")
UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class Malformed(Explained):
    """Input of the wrong form. Its message names the field and the cause."""


def decode(data: bytes, decoder: msgspec.json.Decoder[T]) -> T:
    if data.count(b"[") + data.count(b"{") > MAX_DEPTH:
        _check_depth(data)
    if b"\\u" in data and _SUSPECT_ESCAPE.search(data):
        _check_text(data)
    try:
        return decoder.decode(data.removeprefix(b"\xef\xbb\xbf"))
    except msgspec.ValidationError as error:
        raise Malformed("invalid_field", field_error(error, decoder.type)) from None
    except msgspec.DecodeError as error:
        raise Malformed("malformed_json", syntax_error(error, data)) from None
    except UnicodeError:
        raise Malformed("malformed_json", "JSON must be valid UTF-8.") from None


def convert(value: Any, into: Any, *, strict: bool = True, within: str = "") -> Any:
    try:
        return msgspec.convert(value, into, strict=strict)
    except msgspec.ValidationError as error:
        raise Malformed("invalid_field", field_error(error, into, within)) from None


def invalid_field(field: str, cause: str | Message, **values: Any) -> Malformed:
    return Malformed("invalid_field", field_message(field, cause, **values))


def _check_depth(data: bytes) -> None:
    brackets = _STRINGS.sub(b"", data).translate(None, _NOT_BRACKETS)
    if any(depth > MAX_DEPTH for depth in accumulate(1 if bracket in b"[{" else -1 for bracket in brackets)):
        raise Malformed("too_deep", f"JSON may nest at most {MAX_DEPTH} levels deep.")


def _check_text(data: bytes) -> None:
    try:
        document = json.loads(data)  # it lets lone surrogates through, so that their field can be named
    except ValueError:
        return
    for field, text in _texts(document, ""):
        if found := UNSTORABLE.search(text):
            what = "a NUL character" if found[0] == "\0" else "half of a surrogate pair"
            raise Malformed("invalid_text", f"`{ascii(field.lstrip('.'))[1:-1][:100]}` holds {what}.")


def _texts(value: Any, field: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield field, value
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _texts(item, f"{field}[{index}]")
    elif isinstance(value, dict):
        for key, item in value.items():
            yield f"{field}.{key}", key
            yield from _texts(item, f"{field}.{key}")
