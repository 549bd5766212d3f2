"""Every error code, read from the source that raises it, so that there is no list to keep up to date."""

import ast
from collections.abc import Iterator
from pathlib import Path

from service.http.openapi.schemas import Schema

_ROOT = Path(__file__).parents[3]
_PACKAGES = ("domain", "projections", "service")
_FROM_THE_ROUTER = ("not_found", "method_not_allowed")  # these are named after their status
# Each exception that becomes an error answer, and the position of `code` among its arguments.
RAISERS = {"Problem": 1, "Refusal": 0, "Malformed": 0, "PastCap": 0}


def error_code_schema() -> Schema:
    """No field refers to it: were `code` this enum, a generated client would fail on a code that is new to it."""
    return {
        "description": "Every `code` that this version can give. Later versions add more.",
        "type": "string",
        "enum": sorted(error_codes()),
    }


def error_codes() -> set[str]:
    codes = set(_FROM_THE_ROUTER)
    for path in (path for package in _PACKAGES for path in (_ROOT / package).rglob("*.py")):
        source = path.read_text(encoding="utf-8")
        if any(f"{name}(" in source for name in RAISERS):
            codes.update(codes_in(source))
    return codes


def codes_in(source: str) -> Iterator[str]:
    """The texts that are passed as a raiser's code, or put in a variable named `code`."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Call):
            yield from _code_of(node, getattr(node.func, "id", None) or getattr(node.func, "attr", ""))
        elif isinstance(node, ast.ClassDef) and node.name in RAISERS:
            for call in ast.walk(node):
                if isinstance(call, ast.Call) and getattr(call.func, "id", None) == "cls":
                    yield from _code_of(call, node.name)
        elif isinstance(node, ast.Assign):
            target = node.targets[0]
            for index, each in enumerate(target.elts if isinstance(target, ast.Tuple) else [target]):
                if isinstance(each, ast.Name) and each.id == "code":
                    yield from _texts(node.value, index)


def _code_of(call: ast.Call, name: str) -> Iterator[str]:
    if name in RAISERS:
        given = [each.value for each in call.keywords if each.arg == "code"] or call.args[RAISERS[name] :]
        for value in given[:1]:
            yield from _texts(value)


def _texts(value: ast.expr, index: int = 0) -> Iterator[str]:
    if isinstance(value, ast.IfExp):
        yield from _texts(value.body, index)
        yield from _texts(value.orelse, index)
    elif isinstance(value, ast.Tuple):
        yield from _texts(value.elts[index])
    elif isinstance(value, ast.Constant) and isinstance(value.value, str):
        yield value.value
