"""Describes each operation, and puts the document together."""

import inspect
import re
from collections.abc import Iterable
from importlib.metadata import version
from typing import Any

import msgspec

from domain.registry import GAMES
from projections.stats.catalogue import FILTERS
from service.http.commands import CommandQuery
from service.http.errors import PROBLEM_JSON, ProblemDetails
from service.http.openapi import statistics
from service.http.openapi.error_codes import error_code_schema
from service.http.openapi.games import AnyMove, GameSchemas, parts_of
from service.http.openapi.open_unions import OTHER_PARTS, open_up
from service.http.openapi.schemas import Schema, Schemas, for_generators, with_short_names, without_null
from service.http.operations import AnyOf, Operation, PerGame
from service.http.stats_shapes import DownloadQuery, StatsQuery
from service.webhooks.shapes import DELIVERIES

JSON = "application/json"
_PROBLEMS = {
    400: "Malformed: `detail` names the field and the cause",
    401: "The key or token is missing, unknown or revoked",
    403: "The caller may not do this",
    404: "Not found",
    408: "The request did not arrive in time",
    409: "A conflict, such as `version_conflict`",
    410: "It has expired, or was cancelled or lost",
    413: "The body is too large",
    422: "Against the rules",
    429: "Too many requests: try again after `Retry-After`",
    503: "Unavailable: try again after `Retry-After`, with the same `Idempotency-Key`",
}
_SECURITY: dict[str, list[Schema]] = {"required": [{"bearer": []}], "optional": [{}, {"bearer": []}], "none": []}
_SIGNED_HEADERS = {
    "webhook-id": "The same each time that this message is sent.",
    "webhook-timestamp": "When it was sent, in seconds since 1970.",
    "webhook-signature": "By the Standard Webhooks specification, with each secret that is in use.",
}
_MEANINGS = {200: "OK", 201: "Stored", 202: "Proposed", 204: "Done", 304: "Unchanged since that `ETag`"}


def _schema(shape: Any, schemas: Schemas, *, sent: bool) -> Schema:
    if isinstance(shape, PerGame):
        choices = [tuple(parts_of(game)[name] for name in shape.parameters) for game in GAMES.values()]
        if schemas.is_open and not sent:  # last, since a client takes the first that fits
            choices.append(tuple(OTHER_PARTS[name] for name in shape.parameters))
        if sent and shape.parameters == ("move",):  # for a client that plays whichever game it is given
            choices.append((AnyMove,))
        shape = AnyOf(tuple(shape.generic[chosen] if shape.generic else chosen[0] for chosen in choices))
    if isinstance(shape, AnyOf):
        return {"anyOf": [_schema(each, schemas, sent=sent) for each in shape.shapes]}
    return schemas.of(shape, sent=sent)


def _content(shape: Any, schemas: Schemas, *, sent: bool = False) -> Schema:
    content = {}
    for each in shape if isinstance(shape, tuple) else (shape,):
        if isinstance(each, str):
            content[each] = {"schema": {"type": "string"}}
        else:
            content[JSON] = {"schema": _schema(each, schemas, sent=sent)}
    return content


def _query(struct: Any) -> Iterable[Schema]:
    for field in msgspec.structs.fields(struct):
        schema = for_generators(without_null(msgspec.json.schema(field.type)))
        if field.default not in (None, msgspec.NODEFAULT):
            schema["default"] = field.default
        described = {"description": schema.pop("description")} if "description" in schema else {}
        yield {"name": field.encode_name, "in": "query", "required": field.required, "schema": schema} | described


def _header(name: str, description: str, schema: Schema) -> Schema:
    return {"name": name, "in": "header", "description": description, "schema": schema}


def _operation(operation: Operation, schemas: Schemas) -> Schema:
    summary, _, description = inspect.cleandoc(operation.handler.__doc__ or "").partition("\n\n")
    parameters: list[Schema] = [
        {"name": name, "in": "path", "required": True, "schema": {"type": "string"}}
        for name in re.findall(r"\{(\w+)", operation.path)
    ]
    if operation.query is StatsQuery:
        parameters += statistics.parameters()
    elif operation.query is DownloadQuery:
        parameters += [each for each in statistics.parameters() if each["name"] in FILTERS]
    if operation.query is not None:
        parameters += _query(operation.query)
    parameters += [_header(each.name, each.description, {"type": "string"}) for each in operation.headers]
    if operation.method == "POST":
        key = {"type": "string", "minLength": 1, "maxLength": 255}
        parameters.append(_header("Idempotency-Key", "The same key and body give the first answer again.", key))
    if operation.query is CommandQuery:
        parameters.append(_header("Prefer", "Leave the view out.", {"type": "string", "enum": ["return=minimal"]}))
    responses: Schema = {}
    for status, shape in sorted(operation.replies.items()):
        dry = status == 200 and operation.query is CommandQuery
        responses[str(status)] = {"description": "A dry run" if dry else _MEANINGS.get(status, "OK")}
        if status == 202 and operation.method == "GET":
            responses["202"]["description"] = "Being worked out: ask again after `Retry-After`"
        if shape is not None:
            responses[str(status)]["content"] = _content(shape, schemas)
    for status in (503,) if operation.public else _PROBLEMS:
        if operation.expires if status == 410 else operation.method != "GET" or status not in (408, 409, 413):
            responses[str(status)] = {"$ref": f"#/components/responses/Problem{status}"}
    described: Schema = {
        "operationId": operation.handler.__name__,
        "tags": [operation.tag],
        "summary": summary,
        "description": description,
        "parameters": parameters,
        "responses": responses,
        "security": _SECURITY[operation.credential],
    }
    if operation.body is not None:
        content = _content(operation.body, schemas, sent=True)
        if content.keys() - {JSON}:  # a file is told by its content, and every generator can send bytes
            content["application/octet-stream"] = {"schema": {"type": "string", "format": "binary"}}
        described["requestBody"] = {"required": True, "content": content}
    return described


def _delivery(shape: Any, summary: str, schemas: Schemas) -> Schema:
    headers = [_header(name, what, {"type": "string"}) | {"required": True} for name, what in _SIGNED_HEADERS.items()]
    answers = {"2XX": "Delivered", "410": "Turns the webhook off", "default": "It is sent again later"}
    return {
        "post": {
            "summary": summary,
            "tags": ["Apps"],
            "parameters": headers,
            "requestBody": {"required": True, "content": _content(shape, schemas)},
            "responses": {status: {"description": meaning} for status, meaning in answers.items()},
        }
    }


def _point_to_codes(problem: Schema) -> None:
    problem["properties"]["code"]["description"] = "One of `ErrorCode`, or a code that a later version adds."


def document(operations: Iterable[Operation], *, is_open: bool = False) -> bytes:
    schemas = Schemas(is_open=is_open)
    paths: dict[str, Schema] = {}
    for operation in operations:
        path = operation.path.replace(":path}", "}")
        paths.setdefault(path, {})[operation.method.lower()] = _operation(operation, schemas)
    problems = {
        f"Problem{status}": {"description": meaning, "content": {PROBLEM_JSON: {"schema": schemas.of(ProblemDetails)}}}
        for status, meaning in _PROBLEMS.items()
    }
    deliveries = {name: _delivery(*each, schemas) for name, each in DELIVERIES.items()}
    games = GameSchemas(schemas)
    statistics.type_rows(schemas)
    schemas.edit(ProblemDetails, _point_to_codes)
    components = schemas.components() | {"ErrorCode": error_code_schema()}
    games.type_options(components)
    if is_open:
        open_up(paths, components)
    return with_short_names(
        {
            "openapi": "3.1.0",
            "info": {
                "title": "tablelog",
                "version": version("tablelog"),
                "description": "Every move of a card game as an append-only event, checked by the game's rules.",
            },
            "servers": [{"url": "/", "description": "The server that gave this document"}],
            "paths": paths,
            "webhooks": deliveries,
            "components": {
                "schemas": components,
                "responses": problems,
                "securitySchemes": {"bearer": {"type": "http", "scheme": "bearer"}},
            },
        }
    )
