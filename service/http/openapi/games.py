"""The schemas that depend on the game: its moves, facts, table and options."""

import copy
from functools import cache, partial
from typing import Any

from msgspec import Struct, defstruct

from domain.match.events import codec_for
from domain.match.rules import Rules
from domain.match.views import ViewOf
from domain.registry import GAMES
from service.http.openapi.package_names import prefix_of
from service.http.openapi.schemas import REFERENCE, Schema, Schemas, any_of, for_generators


class AnyMove(Struct):
    """A move of any game, such as one of a view's `legal_moves`."""


@cache
def _stand_in(game: type[Rules[Any]], part: str) -> type[Struct]:
    """For a union in which the game and the kernel share a tag, which msgspec cannot describe."""
    return defstruct(prefix_of(game.name) + part, [], module=game.__module__, namespace={"stands_in_for": game})


def parts_of(game: type[Rules[Any]]) -> dict[str, Any]:
    """The types that a `PerGame` can name."""
    codec = codec_for(game)
    view: Any = ViewOf
    return {
        "move": codec.move_type,
        "command": _stand_in(game, "Command") if codec.shadowed_commands else codec.command_type,
        "fact": _stand_in(game, "Fact") if codec.shadowed_facts else codec.fact_type,
        "table": game.table_type,
        "view": view[codec.move_type, game.table_type],
    }


def _fill_union(members: list[Schema], schema: Schema) -> None:
    del schema["type"], schema["properties"], schema["required"]
    schema |= any_of(members)


class GameSchemas:
    """Types what the server's own structs leave open, because they serve every game."""

    def __init__(self, schemas: Schemas) -> None:
        self._options = {game: schemas.of(game.options_type, sent=True) for game in GAMES.values()}
        self._moves = [schemas.of(parts_of(game)["move"], sent=True) for game in GAMES.values()]
        schemas.edit(AnyMove, partial(_fill_union, self._moves))
        for game in GAMES.values():
            schemas.edit(parts_of(game)["view"], partial(self._narrow_view, game))
            codec = codec_for(game)
            for part, union, shadowed in (
                ("Command", codec.command_type, codec.shadowed_commands),
                ("Fact", codec.fact_type, codec.shadowed_facts),
            ):
                if shadowed:
                    members = [schemas.of(each) for each in (union, *shadowed)]
                    schemas.edit(_stand_in(game, part), partial(_fill_union, members))

    def _narrow_view(self, game: type[Rules[Any]], schema: Schema) -> None:
        """A constant `game` lets a client tell the views apart, and so know the type of `table`."""
        view = parts_of(game)["view"]
        alike = [each for each in GAMES.values() if parts_of(each)["view"] == view]  # as a variant of a game is
        names = for_generators({"enum": [each.name for each in alike]})
        options = any_of(self._options[each] for each in alike)
        schema["properties"] |= {"game": names, "options": options}

    def type_options(self, components: Schema) -> None:
        """A request takes one game's options. An event does not say its game, so it gets the fields of them all."""
        fields: dict[str, list[Schema]] = {}
        for reference in self._options.values():
            for name, field in components[reference["$ref"].removeprefix(REFERENCE)]["properties"].items():
                fields.setdefault(name, []).append({key: field[key] for key in field if key != "description"})
        components["AnyOptions"] = {
            "description": "Options of whichever game this is.",
            "type": "object",
            "properties": {name: copy.deepcopy(any_of(kinds)) for name, kinds in fields.items()},
            "additionalProperties": True,
        }
        changeable = [
            options for game, options in self._options.items() if game.check_house_rules is not Rules.check_house_rules
        ]
        for struct, name, schema in (
            ("NewGame", "options", any_of(self._options.values())),
            ("HouseRulesBody", "changes", any_of(changeable)),
            ("Setup", "options", {"$ref": REFERENCE + "AnyOptions"}),
            ("ProposeHouseRules", "changes", {"$ref": REFERENCE + "AnyOptions"}),
        ):
            components[struct]["properties"][name] = schema
