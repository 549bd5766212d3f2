"""The OpenAPI document. Its schemas are msgspec's own, made from the types that decode and encode."""

import inspect
import re
from collections.abc import Iterable
from importlib.metadata import version
from typing import Any

import msgspec

from domain.match.events import codec_for
from domain.match.rules import Rules
from domain.match.views import ViewOf
from domain.registry import GAMES
from service.http.call import CommandQuery
from service.http.reply import JSON, PROBLEM_JSON, ProblemDetails
from service.http.route import AnyOf, Operation, PerGame

Schema = dict[str, Any]
_REFERENCE = "#/components/schemas/{name}"
_PROBLEMS = {
    400: "Malformed: `detail` names the field and the cause",
    401: "The key or token is missing, unknown or revoked",
    403: "The caller may not do this",
    404: "Not found",
    408: "The request did not arrive in time",
    409: "A conflict, such as `version_conflict`",
    413: "The body is too large",
    422: "Against the rules",
    429: "Too many requests: try again after `Retry-After`",
    503: "Unavailable: try again after `Retry-After`, with the same `Idempotency-Key`",
}
_MEANINGS = {200: "OK", 201: "Stored", 202: "Proposed", 204: "Done"}


def _filled(shape: PerGame, game: type[Rules[Any]]) -> Any:
    codec = codec_for(game)
    view: Any = ViewOf
    parts = {
        "move": codec.move_type,
        "order": codec.order_type,
        "fact": codec.fact_type,
        "table": game.table_type,
        "view": view[codec.move_type, game.table_type],
    }
    chosen = tuple(parts[name] for name in shape.parameters)
    return shape.generic[chosen] if shape.generic else chosen[0]


class _Schemas:
    """Hands out empty schemas, and fills them all at the end, when every name is known."""

    def __init__(self) -> None:
        self._wanted: list[tuple[Any, Schema]] = []

    def of(self, shape: Any) -> Schema:
        if isinstance(shape, PerGame):
            return {"anyOf": [self.of(_filled(shape, game)) for game in GAMES.values()]}
        if isinstance(shape, AnyOf):
            return {"anyOf": [self.of(each) for each in shape.shapes]}
        self._wanted.append((shape, {}))
        return self._wanted[-1][1]

    def content(self, shape: Any, media_type: str = JSON) -> Schema:
        if isinstance(shape, tuple):
            content: Schema = {}
            for each in shape:
                content |= {each: {"schema": {"type": "string"}}} if isinstance(each, str) else self.content(each)
            return content
        return {media_type: {"schema": self.of(shape)}}

    def components(self) -> Schema:
        made, components = msgspec.json.schema_components([shape for shape, _ in self._wanted], ref_template=_REFERENCE)
        for (_, schema), filled in zip(self._wanted, made, strict=True):
            schema |= filled
        return components


def _query(shape: Any) -> Iterable[Schema]:
    for field in msgspec.structs.fields(shape):
        schema = msgspec.json.schema(field.type)
        kinds = [kind for kind in schema.get("anyOf", [schema]) if kind.get("type") != "null"]
        schema = kinds[0] if len(kinds) == 1 else {"anyOf": kinds}
        if field.default not in (None, msgspec.NODEFAULT):
            schema["default"] = field.default
        yield {"name": field.encode_name, "in": "query", "required": field.required, "schema": schema}


def _header(name: str, description: str, schema: Schema) -> Schema:
    return {"name": name, "in": "header", "description": description, "schema": schema}


def _operation(operation: Operation, schemas: _Schemas) -> Schema:
    summary, _, description = inspect.cleandoc(operation.handler.__doc__ or "").partition("\n\n")
    parameters: list[Schema] = [
        {"name": name, "in": "path", "required": True, "schema": {"type": "string"}}
        for name in re.findall(r"\{(\w+)", operation.path)
    ]
    if operation.query is not None:
        parameters += _query(operation.query)
    if operation.method == "POST":
        key = {"type": "string", "minLength": 1, "maxLength": 255}
        parameters.append(_header("Idempotency-Key", "The same key and body give the first answer again.", key))
    if operation.query is CommandQuery:
        parameters.append(_header("Prefer", "Leave the view out.", {"type": "string", "enum": ["return=minimal"]}))
    responses: Schema = {}
    for status, shape in sorted(operation.replies.items()):
        dry = status == 200 and operation.query is CommandQuery
        responses[str(status)] = {"description": "A dry run" if dry else _MEANINGS.get(status, "OK")}
        if shape is not None:
            responses[str(status)]["content"] = schemas.content(shape)
    for status in (503,) if operation.public else _PROBLEMS:
        if operation.method != "GET" or status not in (408, 409, 413):
            responses[str(status)] = {"$ref": f"#/components/responses/Problem{status}"}
    described: Schema = {
        "operationId": operation.handler.__name__,
        "tags": [operation.tag],
        "summary": summary,
        "description": description,
        "parameters": parameters,
        "responses": responses,
        "security": [] if operation.public else [{"bearer": []}],
    }
    if operation.body is not None:
        described["requestBody"] = {"required": True, "content": schemas.content(operation.body)}
    return described


def document(operations: Iterable[Operation]) -> bytes:
    schemas = _Schemas()
    paths: dict[str, Schema] = {}
    for operation in operations:
        path = operation.path.replace(":path}", "}")
        paths.setdefault(path, {})[operation.method.lower()] = _operation(operation, schemas)
    problems = {
        f"Problem{status}": {"description": meaning, "content": schemas.content(ProblemDetails, PROBLEM_JSON)}
        for status, meaning in _PROBLEMS.items()
    }
    for game in GAMES.values():
        schemas.of(game.options_type)
    return _with_short_names(
        {
            "openapi": "3.1.0",
            "info": {
                "title": "tablelog",
                "version": version("tablelog"),
                "description": "Every move of a card game as an append-only event, checked by the game's rules.",
            },
            "paths": paths,
            "components": {
                "schemas": schemas.components(),
                "responses": problems,
                "securitySchemes": {"bearer": {"type": "http", "scheme": "bearer"}},
            },
        }
    )


def _with_short_names(described: Schema) -> bytes:
    """msgspec spells out a generic's parameters, and a namesake's module; `ImmunityView` serves a client better."""
    schemas: Schema = described["components"]["schemas"]
    names: dict[str, str] = {}
    for name, schema in schemas.items():
        short = schema.get("title", name).partition("[")[0].removesuffix("Of")
        if short != name:
            short = _game_of(schema.get("title", ""), name) + short
        while short in names.values() or (short != name and short in schemas):
            short += "_"
        names[name] = schema["title"] = short
    described["components"]["schemas"] = {names[name]: schemas[name] for name in sorted(schemas, key=names.__getitem__)}
    encoded = msgspec.json.encode(described).decode()
    return re.sub(r'(?<=#/components/schemas/)[^"]+', lambda found: names[found[0]], encoded).encode()


def _game_of(title: str, name: str) -> str:
    return next((game.title for game in GAMES.values() if re.search(rf"domain[._]{game.name}[._]", title + name)), "")
