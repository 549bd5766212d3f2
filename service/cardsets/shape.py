"""A game's card type as msgspec describes it, so that the readers and writers know no game."""

from functools import cache

from msgspec import inspect

from domain.cardsets.base import CardSet
from domain.registry import GAMES

SET_TYPES: dict[str, type[CardSet]] = {name: game.card_set_type for name, game in GAMES.items() if game.card_set_type}

Fields = dict[str, inspect.Field]


def fields_of(shape: inspect.StructType) -> Fields:
    return {field.encode_name: field for field in shape.fields}


def plain(shape: inspect.Type) -> inspect.Type:
    """The type without its `| None` and its documentation."""
    if isinstance(shape, inspect.Metadata):
        return plain(shape.type)
    if isinstance(shape, inspect.UnionType):
        kinds = [kind for kind in shape.types if not isinstance(kind, inspect.NoneType)]
        return plain(kinds[0]) if len(kinds) == 1 else shape
    return shape


def item_of(shape: inspect.Type) -> inspect.Type | None:
    shape = plain(shape)
    return plain(shape.item_type) if isinstance(shape, inspect.VarTupleType) else None


def effects_of(shape: inspect.Type | None) -> dict[str, inspect.StructType]:
    """By name, the effects that a value of this type can be. Empty for any other type."""
    kinds = shape.types if isinstance(shape, inspect.UnionType) else (shape,)
    return {str(kind.tag): kind for kind in kinds if isinstance(kind, inspect.StructType) and kind.tag}


def part_of(field: inspect.Field) -> inspect.StructType | None:
    """For a field such as `abilities`, the type of one of them. In a spreadsheet each has columns of its own."""
    item = item_of(field.type)
    return item if isinstance(item, inspect.StructType) and not item.tag else None


def part_column(name: str, number: int, field: str) -> str:
    return f"{singular(name)}_{number}_{field}"


def singular(name: str) -> str:
    return name[:-3] + "y" if name.endswith("ies") else name.removesuffix("s")


@cache
def set_shape(game: str) -> inspect.StructType:
    shape = inspect.type_info(SET_TYPES[game])
    assert isinstance(shape, inspect.StructType)
    return shape


def card_shape(game: str) -> inspect.StructType:
    shape = item_of(fields_of(set_shape(game))["cards"].type)
    assert isinstance(shape, inspect.StructType)
    return shape
