"""Turns an OpenAPI document, the command line and an answer into promises: short sentences in a set.

A later version keeps a release's promises if its own set holds them all, so additions pass and removals fail.
"""

import typing

import click

from service.cli.main import main
from service.settings import PREFIX, Settings

JSON_KINDS = {dict: "object", list: "array", str: "string", bool: "boolean", int: "number", float: "number"}


def of_json(value, path="$"):
    """The path and the kind of every value. Members of a union are told apart by their `type`."""
    if value is None:
        return {f"{path} is there"}
    found = {f"{path} is there", f"{path} is {JSON_KINDS[type(value)]}"}
    if isinstance(value, dict):
        path += f"<{value['type']}>" if isinstance(value.get("type"), str) else ""
        return found.union(*(of_json(each, f"{path}.{name}") for name, each in value.items()))
    if isinstance(value, list):
        return found.union(*(of_json(each, f"{path}[]") for each in value))
    return found


def routes_never_served(document, answers):
    """The document's routes that gave the tour no success, going by the server's own metrics."""
    series = [each for name, promises in answers.items() if name.startswith("metrics") for each in promises]
    return [
        f"{method.upper()} {path}"
        for path, methods in document["paths"].items()
        for method in methods
        if not any(f'method="{method.upper()}",route="{path}",status="2' in each for each in series)
    ]


def of_command_line():
    found = set()
    for name, kind in typing.get_type_hints(Settings).items():
        choices = typing.get_args(kind) if typing.get_origin(kind) is typing.Literal else ()
        found |= {f"{PREFIX}{name.upper()}{suffix}" for suffix in ("", *(f"={choice}" for choice in choices))}
    return found.union(_of_command(main, "tablelog"))


def _of_command(command, name):
    yield name
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    required = [each.opts[0] for each in command.params if each.required and each not in arguments]
    yield f"{name} needs {sum(each.required for each in arguments)} arguments and the flags {sorted(required)}"
    for parameter in command.params:
        if parameter in arguments:
            spellings = [f"argument {arguments.index(parameter) + 1}"]
        else:
            spellings = [
                flag + ("" if parameter.is_flag else " VALUE") for flag in parameter.opts + parameter.secondary_opts
            ]
        for spelling in spellings:
            yield f"{name} {spelling}"
            yield from (f"{name} {spelling} takes {choice}" for choice in getattr(parameter.type, "choices", ()))
            if parameter.multiple or parameter.nargs == -1:
                yield f"{name} {spelling} repeats"
    if isinstance(command, click.Group):
        context = click.Context(command)
        for each in command.list_commands(context):
            yield from _of_command(command.get_command(context, each), f"{name} {each}")


def broken_in_document(then, now):
    """What the old document offered and the new one does not, and what the new one newly demands."""
    old, new = _Document(then), _Document(now)
    sent = old.reachable_from_requests()
    # An answer may stop being null, since its readers already handle the other case.
    lost = {
        each
        for each in old.offers() - new.offers()
        if not (each.endswith(" can be null") and each.partition(".")[0] in old.schemas.keys() - sent)
    }
    lost |= {f"{field} is always sent" for field in old.required(old.schemas) - new.required(old.schemas)} - {
        f"{field} is always sent" for field in old.required(sent)
    }
    lost |= {f"{field} is optional" for field in new.required(sent) - old.required(sent)}
    operations = {operation["operationId"] for _, _, operation in old.operations}
    lost |= {f"{each} is optional" for each in new.demands(operations) - old.demands(operations)}
    return sorted(lost)


class _Document:
    def __init__(self, document):
        self.document, self.schemas = document, document["components"]["schemas"]
        self.operations = [
            (method, path, operation)
            for path, methods in document["paths"].items()
            for method, operation in methods.items()
        ]

    def resolved(self, part):
        if "$ref" not in part:
            return part
        _, _, section, name = part["$ref"].split("/")
        return self.document["components"][section][name]

    def kinds(self, schema):
        """The schema names, JSON types and constants that a value, or each of its items, can have."""
        if not isinstance(schema, dict):
            return
        if "$ref" in schema:
            yield schema["$ref"].rpartition("/")[2]
            yield from self.kinds(self.resolved(schema))
        kind = schema.get("type", [])
        yield from [kind] if isinstance(kind, str) else kind
        yield from map(repr, schema.get("enum", [schema["const"]] if "const" in schema else []))
        for key in ("anyOf", "oneOf", "allOf", "prefixItems"):
            for each in schema.get(key, ()):
                yield from self.kinds(each)
        yield from self.kinds(schema.get("items"))
        yield from self.kinds(schema.get("additionalProperties"))

    def offers(self):
        found = set()

        def offer(what, schema=None):
            found.update([what, *(f"{what} can be {kind}" for kind in self.kinds(schema))])

        for name, schema in self.schemas.items():
            offer(f"schema {name}", schema)
            for field, shape in schema.get("properties", {}).items():
                offer(f"{name}.{field}", shape)
        for method, path, operation in self.operations:
            name = operation["operationId"]
            # A generated client has a module for each operation, in a package named after its first tag.
            offer(f"{name} is {method.upper()} {path} under {operation['tags'][0]}")
            for parameter in map(self.resolved, operation.get("parameters", ())):
                offer(f"{name} takes {parameter['name']} in {parameter['in']}", parameter["schema"])
            for media_type, content in operation.get("requestBody", {}).get("content", {}).items():
                offer(f"{name} takes {media_type}", content["schema"])
            for status, response in operation["responses"].items():
                offer(f"{name} answers {status}")
                for media_type, content in self.resolved(response).get("content", {}).items():
                    offer(f"{name} answers {status} as {media_type}", content["schema"])
        return found

    def reachable_from_requests(self):
        bodies = [operation.get("requestBody", {}).get("content", {}) for _, _, operation in self.operations]
        waiting, seen = [content["schema"] for body in bodies for content in body.values()], set()
        while waiting:
            for name in set(self.kinds(waiting.pop())) & self.schemas.keys() - seen:
                seen.add(name)
                waiting += self.schemas[name].get("properties", {}).values()
        return seen

    def required(self, names):
        return {f"{name}.{field}" for name in names for field in self.schemas.get(name, {}).get("required", ())}

    def demands(self, names):
        return {
            f"{operation['operationId']}'s {parameter['name']}"
            for _, _, operation in self.operations
            for parameter in map(self.resolved, operation.get("parameters", ()))
            if parameter.get("required") and operation["operationId"] in names
        }
