"""How a check says what is wrong."""

from typing import Any

import msgspec

from domain.match.viewer import Viewer

MAX_SHOWN = 300  # characters of one value


class CheckFailed(AssertionError):
    """The message says what is wrong, and its notes say in which game."""


def as_json(thing: object) -> str:
    text = msgspec.json.encode(thing).decode()
    return text if len(text) <= MAX_SHOWN else f"{text[:MAX_SHOWN]}…"


def viewer_name(viewer: Viewer) -> str:
    if viewer.everything:
        return "a viewer of the finished game"
    return "a spectator" if viewer.seat is None else f"seat {viewer.seat}"


def difference(one: object, two: object) -> str:
    """The first place at which two unequal values differ, and what each has there."""
    first: Any = msgspec.to_builtins(one)
    second: Any = msgspec.to_builtins(two)
    path = ""
    while first != second:
        if isinstance(first, dict) and isinstance(second, dict) and first.keys() == second.keys():
            key = next(key for key in first if first[key] != second[key])
            path += f".{key}"
        elif isinstance(first, list | tuple) and type(first) is type(second) and len(first) == len(second):
            key = next(index for index, each in enumerate(first) if each != second[index])
            path += f"[{key}]"
        else:
            break
        first, second = first[key], second[key]
    place = f"`{path.lstrip('.')}` is " if path else ""
    if as_json(first) == as_json(second):
        return f"{place}a list in one and a tuple in the other, or differs from its annotation in another way"
    return f"{place}{as_json(first)} against {as_json(second)}"
