"""JSON schemas for msgspec types. They are msgspec's own, named for people and adjusted for client generators."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, get_origin

import msgspec

from domain.registry import GAMES
from service.http.openapi.package_names import classes_in, new_names

Schema = dict[str, Any]
REFERENCE = "#/components/schemas/"
_NULL = {"type": "null"}


class Schemas:
    """Hands out empty schemas, and fills them all at the end, when every name is known."""

    def __init__(self, *, is_open: bool = False) -> None:
        self.is_open = is_open  # see `open_unions.py`
        self._wanted: list[tuple[Any, Schema]] = []
        self._sent: list[Any] = []
        self._edits: list[tuple[Schema, Callable[[Schema], None]]] = []

    def of(self, shape: Any, *, sent: bool = False) -> Schema:
        """`sent` says that clients send it, and do not only receive it."""
        self._wanted.append((shape, {}))
        if sent:
            self._sent.append(shape)
        return self._wanted[-1][1]

    def edit(self, struct: Any, change: Callable[[Schema], None]) -> None:
        """Has `change` called on the struct's schema, once that is made."""
        self._edits.append((self.of(struct), change))

    def components(self) -> Schema:
        sent = classes_in(self._sent)
        classes = {kind: self.of(kind) for kind in classes_in(shape for shape, _ in self._wanted)}
        shapes = [shape for shape, _ in self._wanted]
        made, components = msgspec.json.schema_components(shapes, ref_template=REFERENCE + "{name}")
        made_for = {id(schema): filled for (_, schema), filled in zip(self._wanted, made, strict=True)}
        names = new_names({kind: made_for[id(at)]["$ref"].removeprefix(REFERENCE) for kind, at in classes.items()})
        made, moved = _renamed([made, components], names)
        components = {
            names.get(name, name): schema | {"title": names[name]} if name in names else schema
            for name, schema in moved.items()
        }
        for (_, schema), filled in zip(self._wanted, made, strict=True):
            schema |= for_generators(filled)

        def named(reference: Schema) -> Schema:
            schema: Schema = components[reference["$ref"].removeprefix(REFERENCE)]
            return schema

        for kind, reference in classes.items():
            if issubclass(get_origin(kind) or kind, msgspec.Struct):
                _settle_defaults(named(reference), kind, sent=kind in sent)
        for schema in components.values():
            for_generators(schema)
        for reference, change in self._edits:
            change(named(reference))
        return components


def _renamed(schemas: Any, names: dict[str, str]) -> Any:
    encoded = msgspec.json.encode(schemas).decode()
    return json.loads(re.sub(rf'(?<={REFERENCE})[^"]+', lambda found: names.get(found[0], found[0]), encoded))


def _settle_defaults(schema: Schema, struct: Any, *, sent: bool) -> None:
    """Only `required` may say whether a field can be absent: openapi-typescript requires any that has a `default`."""
    omitted = (get_origin(struct) or struct).__struct_config__.omit_defaults
    for name, field in schema.get("properties", {}).items():
        if "default" not in field:
            continue
        default = field.pop("default")
        if not sent and not omitted:
            schema["required"].append(name)
        elif default is not None:
            field["description"] = f"{field.get('description', '')} By default `{json.dumps(default)}`.".strip()
        elif not sent:
            # It is left out, never null. Told that it may be null, openapi-python-client hands over what it cannot
            # parse as a bare dict, and so takes one game's answer for another's.
            without_null(field)


def without_null(schema: Schema) -> Schema:
    if _NULL in schema.get("anyOf", ()):
        kinds = [kind for kind in schema.pop("anyOf") if kind != _NULL]
        schema |= kinds[0] if len(kinds) == 1 else {"anyOf": kinds}
    return schema


def for_generators(schema: Schema) -> Schema:
    """Rewrites, in place and to the same meaning, what client generators refuse or type badly."""
    for inner in _inner_schemas(schema):
        for_generators(inner)
    if schema.get("items") is False:  # a tuple, whose length `maxItems` already holds
        schema["items"] = any_of(schema.get("prefixItems", [{}]))
    if schema.get("type") == "object" and "properties" not in schema:
        schema.setdefault("additionalProperties", True)  # or TypeScript allows no field at all
    if "enum" in schema and all(isinstance(value, str) for value in schema["enum"]):
        schema["type"] = "string"
        if len(schema["enum"]) == 1:  # a tag: Python gets a literal, in place of a class with one member
            [schema["const"]] = schema.pop("enum")
    return schema


def _inner_schemas(schema: Schema) -> Iterator[Schema]:
    inner = [schema.get("items"), schema.get("additionalProperties"), *schema.get("properties", {}).values()]
    inner += [*schema.get("anyOf", ()), *schema.get("prefixItems", ())]
    return (each for each in inner if isinstance(each, dict))


def any_of(schemas: Iterable[Schema]) -> Schema:
    """One flat union, with no member twice."""
    kinds: list[Schema] = []
    for schema in schemas:
        kinds += [kind for kind in schema.get("anyOf", [schema]) if kind not in kinds]
    return dict(kinds[0]) if len(kinds) == 1 else {"anyOf": kinds}


def with_short_names(described: Schema) -> bytes:
    """msgspec spells out a generic's parameters, and a namesake's module; `ImmunityView` serves a client better."""
    schemas: Schema = described["components"]["schemas"]
    names: dict[str, str] = {}
    for name, schema in schemas.items():
        short = schema.get("title", name).partition("[")[0].removesuffix("Of")
        if short != name:
            short = _game_of(schema.get("title", "") + name) + short
        while short in names.values() or (short != name and short in schemas):
            short += "_"
        names[name] = schema["title"] = short
    described["components"]["schemas"] = {names[name]: schemas[name] for name in sorted(schemas, key=names.__getitem__)}
    encoded = msgspec.json.encode(described).decode()
    return re.sub(rf'(?<={REFERENCE})[^"]+', lambda found: names[found[0]], encoded).encode()


def _game_of(long_name: str) -> str:
    """The title of the one of tablelog's own games whose modules the name mentions."""
    own = (name for name, game in GAMES.playable.items() if game.is_own)
    return next((GAMES[name].title for name in own if re.search(f"domain[._]{name}[._]", long_name)), "")
