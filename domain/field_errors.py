"""msgspec's errors in plain words. It gives only a sentence, and this is the one place that reads it."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from msgspec import DecodeError, ValidationError, inspect

from domain.message import Message, field_message, message

_LOCATED = re.compile(r"(?P<cause>.*) - at (?:`key` in )?`\$(?P<path>[^`]*)`", re.DOTALL)
_ABOUT_A_FIELD = re.compile(r"Object (?P<what>missing required|contains unknown) field `(?P<name>.*)`", re.DOTALL)
_BOUND = re.compile(r"Expected `(?P<type>\w+)`(?P<length> of length)? (?P<sign>[<>]=?) (?P<bound>\S+)")
_WRONG_TYPE = re.compile(r"Expected `(?P<types>[^`]+)`, got `\w+`")
_NOT_A_CHOICE = re.compile(r"Invalid (?:enum )?value (?P<given>.*)", re.DOTALL)
_AT_BYTE = re.compile(r"(?P<cause>.*) \(byte (?P<byte>\d+)\)", re.DOTALL)
_STEP = re.compile(r"\.([^.\[]+)|\[[^]]*\]")
_TYPES = {
    "int": "a whole number",
    "float": "a number",
    "str": "text",
    "bool": "true or false",
    "array": "a list",
    "object": "an object",
    "date": "a date, such as 2026-01-31",
    "datetime": "a time with its zone, such as 2026-01-31T20:15:00Z",
}
_BY_BEGINNING = {
    "Invalid RFC3339 encoded datetime": f"it must be {_TYPES['datetime']}",
    "Expected `datetime` with a timezone": f"it must be {_TYPES['datetime']}",
    "Invalid RFC3339 encoded date": f"it must be {_TYPES['date']}",
    "Expected `str` matching": "it is not written as it should be",
    "Expected `array` of ": "it has the wrong number of entries",
}
_SIGNS = {">=": "at least", "<=": "at most", ">": "more than", "<": "less than"}
_type_info = lru_cache(256)(inspect.type_info)


def field_error(error: ValidationError, shape: Any, within: str = "") -> Message:
    """`shape` is the type that was read. `within` is the field that held it, if it was read apart from its document."""
    found = _LOCATED.fullmatch(str(error))
    cause, path = (found["cause"], found["path"]) if found else (str(error), "")
    if found := _ABOUT_A_FIELD.fullmatch(cause):
        path += f".{found['name'][:100]}"
        clause = message("it must be filled in" if found["what"] == "missing required" else "it is not a known field")
    else:
        clause = _clause(cause, _types_at(shape, path))
    if field := (within + path).lstrip("."):
        return field_message(field, clause)
    return Message(f"{clause.template[:1].upper()}{clause.template[1:]}.", clause.values)


def syntax_error(error: DecodeError, data: bytes) -> Message:
    if not (found := _AT_BYTE.fullmatch(str(error))):
        return message(f"{error}.")
    cause, byte = message(found["cause"]), int(found["byte"])
    if b"\n" not in data.rstrip():
        return message("{cause} (byte {byte}).", cause=cause, byte=byte)
    return message("{cause} (line {line}).", cause=cause, line=data.count(b"\n", 0, byte) + 1)


def _clause(cause: str, types: list[inspect.Type]) -> Message:
    if found := _WRONG_TYPE.fullmatch(cause):
        wanted = [_TYPES.get(name, name) for name in found["types"].split(" | ") if name != "null"]
        return message(f"it must be {' or '.join(wanted) or 'null'}")
    if found := _BOUND.fullmatch(cause):
        bound = float(found["bound"]) if found["type"] == "float" else int(found["bound"])
        limit = {"min" if ">" in found["sign"] else "max": bound}
        return _length(found["type"], limit) if found["length"] else _range(found["sign"], limit, types)
    if found := _NOT_A_CHOICE.fullmatch(cause):
        choices = [value for each in types if isinstance(each, inspect.LiteralType) for value in each.values]
        said = "it must be one of {choices}, not {given}" if choices else "it cannot be {given}"
        return message(said, choices=list(dict.fromkeys(choices)), given=message(found["given"][:60]))
    plain = next((words for beginning, words in _BY_BEGINNING.items() if cause.startswith(beginning)), None)
    return message(plain or (cause if len(cause) <= 300 else f"{cause[:300]}…"))  # such as a `__post_init__`'s own


def _length(kind: str, limit: dict[str, float]) -> Message:
    if limit == {"min": 1}:
        return message("it must be filled in")
    said = "it must have at least {min:,} " if "min" in limit else "it can have at most {max:,} "
    return message(said + ("characters" if kind == "str" else "entries"), **limit)


def _range(sign: str, limit: dict[str, float], types: list[inspect.Type]) -> Message:
    """msgspec names only the bound that was passed. The field's type may have the other one too."""
    [(side, bound)] = limit.items()
    numbers = [each for each in types if isinstance(each, inspect.IntType | inspect.FloatType)]
    ranges = {(each.ge, each.le) for each in numbers if bound == (each.ge if side == "min" else each.le)}
    if len(ranges) == 1 and None not in (both := ranges.pop()):
        return message("it must be between {min:,} and {max:,}", min=both[0], max=both[1])
    return message(f"it must be {_SIGNS[sign]} {{{side}:,}}", **limit)


def _types_at(shape: Any, path: str) -> list[inspect.Type]:
    """A path does not say which member of a union was read, so there may be several."""
    types = list(_members(_type_info(shape)))
    for name in _STEP.findall(path):
        types = [member for each in types for part in _parts(each, name) for member in _members(part)]
    return types


def _members(kind: inspect.Type) -> Iterator[inspect.Type]:
    if isinstance(kind, inspect.UnionType | inspect.Metadata):
        for each in kind.types if isinstance(kind, inspect.UnionType) else [kind.type]:
            yield from _members(each)
    else:
        yield kind


def _parts(kind: inspect.Type, name: str) -> list[inspect.Type]:
    if isinstance(kind, inspect.StructType):
        if name == kind.tag_field and kind.tag is not None:
            return [inspect.LiteralType((str(kind.tag),))]
        return [field.type for field in kind.fields if field.encode_name == name]
    if isinstance(kind, inspect.DictType):
        return [kind.value_type]
    return [kind.item_type] if isinstance(kind, inspect.CollectionType) else []
