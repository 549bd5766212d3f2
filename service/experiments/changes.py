"""A card's fields by path, to say what differs between two versions of a game and to change one of them."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import fields

from domain.cardsets.base import Card
from service.cardsets.write import cards_of
from service.experiments.deals import Variant

Path = tuple[str, ...]  # such as abilities, 1, atp. Lists count from 1, as a spreadsheet's columns do.

_WORDS = ("name", "text")


def cards_by_id(variant: Variant) -> dict[str, Card]:
    return {card.id: card for card in cards_of(variant.card_set)} if variant.card_set else {}


def _parts(whole: Any) -> dict[str, Any] | None:
    """None for a plain value. Fields at their defaults are included."""
    if isinstance(whole, Struct):
        return {field.encode_name: getattr(whole, field.name) for field in fields(whole)}
    if isinstance(whole, tuple | list) and whole and isinstance(whole[0], Struct):
        return {str(number): part for number, part in enumerate(whole, 1)}
    return None


def numbers_of(whole: Any, path: Path = ()) -> Iterator[tuple[Path, int]]:
    if type(whole) is int:
        yield path, whole
    for name, part in (_parts(whole) or {}).items():
        yield from numbers_of(part, (*path, name))


def changes(old: Variant, new: Variant) -> list[str]:
    """One phrase for each card or option that plays differently."""
    before, after = cards_by_id(old), cards_by_id(new)
    found = [f"{card.name} is added" for key, card in after.items() if key not in before]
    found += [f"{card.name} is removed" for key, card in before.items() if key not in after]
    for key, card in after.items():
        if key in before and (differences := list(_differences(before[key], card))):
            found.append(f"{card.name}: {', '.join(differences)}")
    for name, value in new.setup.options.items():
        if value != old.setup.options.get(name):
            found.append(f"{name} {_shown(old.setup.options.get(name))} → {_shown(value)}")
    return found


def _differences(old: Any, new: Any, path: Path = ()) -> Iterator[str]:
    before, after = _parts(old), _parts(new)
    if before is None or after is None or type(old) is not type(new) or before.keys() != after.keys():
        if old != new:
            yield f"{' '.join(path)} {_shown(old)} → {_shown(new)}".strip()
        return
    for name, part in after.items():
        if isinstance(new, Struct) and name not in _WORDS:
            # A list is known by its items' names, where they have any.
            is_named = isinstance(part, tuple) and len(part) == len(_parts(before[name]) or ()) and _has_names(part)
            yield from _differences(before[name], part, path if is_named else (*path, name))
        elif not isinstance(new, Struct):
            label = [getattr(part, "name", name)] if len(after) > 1 else []
            yield from _differences(before[name], part, (*path, *label))


def _has_names(items: tuple[Any, ...]) -> bool:
    return all(hasattr(item, "name") for item in items)


def _shown(value: Any) -> str:
    if value is None or value == ():
        return "none"
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()
