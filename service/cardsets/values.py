"""From values as people type them, in any of the formats, to what a game's types take."""

import re
import unicodedata
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any

import msgspec
from msgspec import inspect

from service.cardsets.shape import effects_of, fields_of, plain
from service.files.spreadsheet import heading, read_truth, read_whole_number

MAX_TEXT_LENGTH = 4_000  # of any value before it is looked at; each field has its own, lower limit

_CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_GROUP_SPACE = re.compile(r"(?<=[0-9])[ '’](?=[0-9]{3}\b)")
_WORD_BREAK = re.compile(r"[\s,;]+")


class BadValue(Exception):
    def __init__(self, field: str, cause: str) -> None:
        super().__init__(cause)
        self.field = field.lstrip(".")
        self.cause = cause


def quoted(value: object) -> str:
    if not isinstance(value, str):
        return {list: "a list", dict: "a table", bool: "a truth value"}.get(type(value), "this value")
    return f"`{_CONTROL.sub('?', value[:40])}{'…' if len(value) > 40 else ''}`"


def one_of(value: object, choices: Iterable[str], what: str) -> str:
    names = list(choices)
    close = get_close_matches(value[:60], names, 1) if isinstance(value, str) else []
    return f"{quoted(value)} is not {what}; " + (f"did you mean `{close[0]}`" if close else f"use {', '.join(names)}")


def by_heading(value: object, field: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise BadValue(field, f"{quoted(value)} is not a table of fields")
    given: dict[str, Any] = {}
    for key, each in value.items():
        if (name := heading(key[:100])) in given:
            raise BadValue(field, f"{quoted(name)} is given twice")
        given[name] = each
    return given


def read_struct(value: object, shape: inspect.StructType, field: str = "") -> dict[str, Any]:
    """The fields that are filled in, checked by type. Ranges are checked too, so that each error has one wording."""
    fields, read = fields_of(shape), {}
    for name, each in by_heading(value, field).items():
        if name == shape.tag_field:
            read[name] = shape.tag
        elif name not in fields:
            raise BadValue(field, one_of(name, fields, f"a field of `{shape.tag}`" if shape.tag else "a field"))
        elif each is not None and each != "":
            read[name] = read_value(each, fields[name].type, f"{field}.{name}")
    for name, wanted in fields.items():
        if wanted.required and name not in read:
            raise BadValue(f"{field}.{name}", f"`{shape.tag}` needs it" if shape.tag else "it is missing")
    return read


def read_value(value: Any, shape: inspect.Type, field: str) -> Any:
    shape = plain(shape)
    if isinstance(value, str):
        value = _text(value, field)
    if effects := effects_of(shape):
        return _effect(value, effects, field)
    match shape:
        case inspect.StructType():
            return read_struct(value, shape, field)
        case inspect.VarTupleType():
            return _list(value, shape, field)
        case inspect.IntType():
            return _number(value, shape, field)
        case inspect.BoolType():
            truth = read_truth(value) if isinstance(value, str) else value
            if not isinstance(truth, bool):
                raise BadValue(field, f"{quoted(value)} is neither true nor false")
            return truth
        case inspect.LiteralType():
            if not isinstance(value, str) or heading(value) not in shape.values:
                raise BadValue(field, one_of(value, map(str, shape.values), "one of its values"))
            return heading(value)
        case inspect.StrType():
            return _string(value, shape, field)
    raise TypeError(f"A card set cannot hold {shape}")


def _text(text: str, field: str) -> str:
    if len(text) > MAX_TEXT_LENGTH:
        raise BadValue(field, f"it is {len(text)} characters long, which is too long")
    # As a spreadsheet would leave it, so that a set has one hash in every format.
    text = re.sub(r"\r\n?", "\n", text).strip()
    if found := _CONTROL.search(text):
        raise BadValue(field, f"it holds the character U+{ord(found[0]):04X}, which is not text")
    return text


def _string(value: object, shape: inspect.StrType, field: str) -> str:
    if not isinstance(value, str):
        raise BadValue(field, f"{quoted(value)} is not text; put it in quotes")
    if shape.pattern is not None:
        value = unicodedata.normalize("NFKC", value)
        if not re.search(shape.pattern, value.lower()):
            raise BadValue(field, f"{quoted(value)} must be one word of up to 48 letters a to z, digits, - and _")
        return value.lower()
    if shape.min_length:  # a name: one line, which a player can type again
        value = " ".join(value.split())
        if not value:
            raise BadValue(field, "it is empty")
    if len(value) > (most := shape.max_length or MAX_TEXT_LENGTH):
        raise BadValue(field, f"it is {len(value)} characters long, and may be {most}")
    return value


def _number(value: object, shape: inspect.IntType, field: str) -> int:
    number = value
    if isinstance(value, str):  # `2 500` is plain, but `2,000` and `2.000` could each be 2
        number = read_whole_number(_GROUP_SPACE.sub("", unicodedata.normalize("NFKC", value)))
    if isinstance(number, float) and number.is_integer():
        number = int(number)
    if type(number) is not int:
        raise BadValue(field, f"{quoted(value)} is not a whole number in plain digits, such as 2000")
    if (shape.ge is not None and number < shape.ge) or (shape.le is not None and number > shape.le):
        raise BadValue(field, f"it must be from {shape.ge} to {shape.le}")
    return number


def _list(value: Any, shape: inspect.VarTupleType, field: str) -> list[Any]:
    item = plain(shape.item_type)
    if isinstance(value, str) and effects_of(item):
        value = [each for each in re.split(r"[;\n]", value) if each.strip()]
    elif isinstance(value, str) and not isinstance(item, inspect.StructType):
        value = [each for each in _WORD_BREAK.split(value) if each]
    if not isinstance(value, list):
        raise BadValue(field, f"{quoted(value)} is not a list")
    if not (shape.min_length or 0) <= len(value) <= (shape.max_length or len(value)):
        raise BadValue(field, f"it has {len(value)} entries, and takes {shape.min_length or 0} to {shape.max_length}")
    return [read_value(each, item, f"{field}[{index}]") for index, each in enumerate(value)]


def _effect(value: object, effects: dict[str, inspect.StructType], field: str) -> dict[str, Any]:
    given = _spelled_out(value, effects, field) if isinstance(value, str) else by_heading(value, field)
    if "do" not in given:
        raise BadValue(f"{field}.do", "it is missing")
    return read_struct(given, _named(given["do"], effects, field), field)


def _named(name: object, effects: dict[str, inspect.StructType], field: str) -> inspect.StructType:
    shape = effects.get(heading(name[:100])) if isinstance(name, str) else None
    if shape is None:
        raise BadValue(field, one_of(name, effects, "an effect of this game"))
    return shape


def _spelled_out(text: str, effects: dict[str, inspect.StructType], field: str) -> dict[str, Any]:
    """`boost 50 trait=phagocyte`: the effect's name, then its fields in their order or by name."""
    name, *words = re.sub(r" ?([=,]) ?", r"\1", " ".join(text.split())).split(" ")
    shape = _named(name, effects, field)
    given: dict[str, Any] = {"do": name}
    in_order = (each for each in fields_of(shape) if each not in given)
    for word in words:
        key, equals, value = word.partition("=")
        if not equals:
            key, value = next(in_order, ""), word
        if not key or key in given:
            raise BadValue(field, f"{quoted(word)} is one value too many for `{shape.tag}`; put ; between effects")
        given[key] = value
    return given


def spell_effect(effect: msgspec.Struct) -> str:
    """As `_spelled_out` reads it."""
    given = msgspec.to_builtins(effect)
    words = [given.pop("do")]
    for name, value in given.items():
        text = ",".join(value) if isinstance(value, tuple | list) else str(value).lower()
        only_figure = name == effect.__struct_fields__[0] and name in ("amount", "count", "number")
        words.append(text if only_figure else f"{name}={text}")
    return " ".join(words)
