"""The schemas of an outside package begin with its game's name, as `BridgeCall` does.

So two packages may use the same class names, and installing one changes no other schema's name.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, get_args, get_origin

import msgspec
from msgspec import inspect

from domain.registry import GAMES

_OWN = {"domain", "projections", "service", "tablelog", "builtins", "typing", "types", "msgspec"}


def classes_in(shapes: Iterable[Any]) -> list[Any]:
    """The structs, enums and other classes that get a schema of their own."""
    found: dict[Any, None] = {}
    waiting: list[Any] = list(inspect.multi_type_info(list(shapes)))
    while waiting:
        part = waiting.pop()
        if isinstance(part, inspect.Type) and not isinstance(part, inspect.CustomType) and hasattr(part, "cls"):
            if part.cls in found:
                continue
            found[part.cls] = None
        if isinstance(part, inspect.Type | inspect.Field):
            waiting += msgspec.structs.astuple(part)
        elif isinstance(part, tuple):
            waiting += part
    return list(found)


def prefix_of(game: str) -> str:
    return re.sub(r"[_-]", "", game.title())


def new_names(names: Mapping[Any, str]) -> dict[str, str]:
    """`names` are msgspec's, by class. It spells out the module of every class that has a namesake."""
    owners = _owners()
    outside = {kind: owner for kind in names if (owner := _owner_of(kind, owners))}
    namesakes = Counter(_name(kind) for kind in names if kind not in outside)
    renamed = {
        name: _name(kind)
        for kind, name in names.items()
        if kind not in outside and not get_args(kind) and namesakes[_name(kind)] == 1
    }
    # Reserved too: the names that `with_short_names` gives to the schemas of tablelog's own games.
    own_titles = [game.versions[-1].title for game in GAMES.playable.values() if game.is_own]
    taken = {prefix + name.removesuffix("Of") for prefix in ("", *own_titles) for name in namesakes}
    for kind, owner in sorted(outside.items(), key=lambda each: names[each[0]]):
        prefix = prefix_of(owner)
        name = prefix + (_name(kind).removesuffix("Of") if get_args(kind) else _name(kind)).removeprefix(prefix)
        while name in taken:
            name += "_"
        taken.add(name)
        renamed[names[kind]] = name
    return {old: new for old, new in renamed.items() if old != new}


def _name(kind: Any) -> str:
    return str((get_origin(kind) or kind).__name__)


def _owners() -> dict[Any, str]:
    owners: dict[Any, str] = {}
    for name, game in GAMES.items():
        shapes = [*game.move_types, *game.fact_types, game.table_type, game.options_type, game.card_set_type]
        for kind in (game, *classes_in(shapes)):
            if kind.__module__.partition(".")[0] not in _OWN:
                owners.setdefault(kind, name)
    return owners


def _owner_of(kind: Any, owners: Mapping[Any, str]) -> str | None:
    """A generic, such as a view, belongs to the game whose types it is given. The last of them is the most its own."""
    if kind in owners:
        return owners[kind]
    if hasattr(kind, "stands_in_for"):
        return owners.get(kind.stands_in_for)
    return next(filter(None, (_owner_of(each, owners) for each in reversed(get_args(kind)))), None)
