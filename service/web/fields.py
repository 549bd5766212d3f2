"""A form's inputs from a struct's fields, so that a game's options and free amounts need no page of their own."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any, Literal

import msgspec
from msgspec import Struct, inspect
from msgspec.structs import replace

from domain import strict_json
from service.problems import bad_field

_ANY = msgspec.json.Decoder()


class Field(Struct, frozen=True):
    name: str
    kind: Literal["number", "numbers", "flag", "choice", "text", "json"]
    value: Any = None
    choices: tuple[Any, ...] = ()
    minimum: int | None = None
    maximum: int | None = None
    meaning: str = ""
    usual: Any = None  # what a new form starts at

    def read(self, text: str) -> Any:
        match self.kind:
            case "number":
                return whole_number(self.name, text)
            case "numbers":
                return [whole_number(self.name, each) for each in re.split(r"[\s,;]+", text) if each]
            case "flag":
                return text == "yes"
            case "choice":
                return next((choice for choice in self.choices if str(choice) == text), text)
            case "json":
                return read_json(self.name, text)
        return text


def whole_number(name: str, text: str) -> int:
    if not re.fullmatch("[-+]?[0-9]{1,12}", text):
        raise bad_field(name, f"it must be a whole number, not {text[:20]!r}")
    return int(text)


def read_json(name: str, text: str) -> Any:
    try:
        return strict_json.decode(text.encode(), _ANY)
    except strict_json.Malformed:
        raise bad_field(name, "it must be JSON") from None


@cache
def fields_of(shape: type[Struct]) -> dict[str, Field]:
    described = inspect.type_info(shape)
    assert isinstance(described, inspect.StructType)
    fields = [(_field(each), _said(each.type, "description") or "") for each in described.fields]
    return {field.name: replace(field, meaning=meaning, usual=field.value) for field, meaning in fields}


def _said(kind: inspect.Type, keyword: str) -> Any:
    return (kind.extra_json_schema or {}).get(keyword) if isinstance(kind, inspect.Metadata) else None


def _field(field: inspect.Field) -> Field:
    name, kind = field.encode_name, field.type
    default = None if field.default is msgspec.NODEFAULT else field.default
    if examples := _said(kind, "examples"):
        default = examples[0]
    kind = kind.type if isinstance(kind, inspect.Metadata) else kind
    if isinstance(kind, inspect.UnionType):
        members = [each for each in kind.types if not isinstance(each, inspect.NoneType)]
        kind = members[0] if len(members) == 1 else kind
    match kind.type if isinstance(kind, inspect.Metadata) else kind:
        case inspect.IntType(ge=minimum, le=maximum):
            return Field(name, "number", default, minimum=minimum, maximum=maximum)
        case inspect.BoolType():
            return Field(name, "flag", default)
        case inspect.LiteralType(values=values):
            return Field(name, "choice", default, tuple(values))
        case inspect.StrType():
            return Field(name, "text", default)
        case inspect.CollectionType(item_type=inspect.IntType()):
            return Field(name, "numbers", default)
    return Field(name, "json")


def read_fields(shape: type[Struct], form: Mapping[str, str], prefix: str) -> dict[str, Any]:
    return {name: field.read(form[prefix + name]) for name, field in fields_of(shape).items() if prefix + name in form}
