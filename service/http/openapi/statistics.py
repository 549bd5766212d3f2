"""The parameters and the rows of statistics, read from their catalogue."""

from collections import defaultdict
from typing import get_args

from msgspec import Struct

from domain.extras.statistic import Parameter
from domain.match.bots import BOTS
from domain.match.state import Ended
from domain.registry import GAMES
from projections.stats.catalogue import FILTERS, catalogue, statistics_of
from service.http.openapi.schemas import Schema, Schemas, any_of
from service.http.stats_shapes import StatsAnswer

_TEXT, _NUMBER, _WHOLE, _YES_NO, _NULL = ({"type": kind} for kind in ("string", "number", "integer", "boolean", "null"))
_ANY_CELL = any_of([_TEXT, _NUMBER, _YES_NO, _NULL])
_SINGLE_FILTERS = ("from", "to", "tz")
# A filter that is not here takes any text, which is how a query carries every value.
_FILTER_TYPES: dict[str, Schema] = {
    "simulated": _YES_NO,
    "imported": _YES_NO,
    "waived": _YES_NO,
    "player_count": _WHOLE | {"minimum": 1, "maximum": 100},
    "dealing": _TEXT | {"enum": ["server", "table"]},
    "bot": any_of([_TEXT | {"enum": [*BOTS, "none"]}, _TEXT | {"pattern": ":"}]),
    "ended": _TEXT | {"enum": list(get_args(Ended))},
}
# The columns that the engine itself makes. Each statistic's own are in the catalogue.
_COMMON_COLUMNS: dict[str, Schema] = {
    "simulated": _YES_NO,
    "ruleset": _TEXT,
    **dict.fromkeys(("games", "games_a", "games_b"), _WHOLE),
    **dict.fromkeys(("a", "b"), _TEXT),
    **dict.fromkeys(("reason", "player", "player_name", "player_key"), any_of([_TEXT, _NULL])),
    **dict.fromkeys(("card_name", "cure_name", "ability_name"), any_of([_TEXT, _NULL])),
    **dict.fromkeys(("value_a", "value_b", "difference", "q_value"), any_of([_NUMBER, _NULL])),
    "significant": any_of([_YES_NO, _NULL]),
}


def parameters() -> list[Schema]:
    """The filters, and the parameters that only some statistics take."""
    found = {}
    for name, description in FILTERS.items():
        one = _FILTER_TYPES.get(name, _TEXT)
        if name in _SINGLE_FILTERS:
            found[name] = description, one
        else:
            repeat = "" if name == "every_tag" else " Repeat it for any of several."
            found[name] = description + repeat, any_of([one, {"type": "array", "items": one}])
    own: dict[str, dict[str, Parameter]] = defaultdict(dict)
    for game in GAMES:
        for statistic in statistics_of(game).values():
            for parameter in statistic.parameters:
                own[parameter.name][statistic.name] = parameter
    for name, uses in own.items():
        description = " ".join(f"For `{statistic}`: {parameter.title}." for statistic, parameter in uses.items())
        found.setdefault(name, (description, any_of(map(_schema_of, uses.values()))))
    return [
        {"name": name, "in": "query", "required": False, "description": description, "schema": schema}
        for name, (description, schema) in found.items()
    ]


def _schema_of(parameter: Parameter) -> Schema:
    if parameter.kind == "integer":
        return _WHOLE | {"minimum": parameter.minimum, "maximum": parameter.maximum}
    return _TEXT | {"enum": list(parameter.choices)} if parameter.kind == "choice" else _TEXT


class StatsRow(Struct):
    """The columns of every statistic. A row has those of its own statistic, which `GET /v1/stats` names."""


def type_rows(schemas: Schemas) -> None:
    """One type for the rows of every statistic, since they share a route. So every column is optional."""
    row = schemas.of(StatsRow)
    schemas.edit(StatsRow, _fill_row)
    schemas.edit(StatsAnswer, lambda answer: answer["properties"]["rows"].update(items=row))


def _fill_row(schema: Schema) -> None:
    columns: dict[str, list[Schema]] = defaultdict(list)
    for entry in catalogue().statistics:
        for name in (*entry.counts, *(name for each in entry.values for name in (each.column, each.low, each.high))):
            columns[name] += [_NUMBER, _NULL]
        for name in (*entry.dimensions, *(grouping.name for grouping in entry.by)):
            columns[name].append(_ANY_CELL)
    schema["properties"] = {name: any_of(kinds) for name, kinds in sorted(columns.items())} | _COMMON_COLUMNS
    schema["additionalProperties"] = True
