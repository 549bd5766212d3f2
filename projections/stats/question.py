"""A request for a statistic, read from query parameters and checked."""

import csv
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime, tzinfo
from typing import get_args

from msgspec import Struct

from domain.extras.statistic import Parameter, Statistic
from domain.match.bots import BOTS
from domain.match.state import Ended
from domain.registry import GAMES
from projections import sql
from projections.local_time import period_bound, zone_named
from projections.stats.catalogue import FILTERS, KINDS, groupings, own_filters, query_of, statistics_of
from projections.stats.general import ADJUST
from projections.workbook import XLSX

FORMATS = {
    "json": "application/json",
    "csv": "text/csv",
    "parquet": "application/vnd.apache.parquet",
    "arrow": "application/vnd.apache.arrow.file",
    "xlsx": XLSX,
}
MAX_VALUES = 50  # of one filter
MAX_TEXT = 512
MAX_GROUPINGS = 3


class BadQuestion(Exception):
    def __init__(self, parameter: str, cause: str) -> None:
        super().__init__(parameter, cause)
        self.parameter, self.cause = parameter, cause


class NoSuchStatistic(Exception):
    pass


class Selection(Struct, frozen=True):
    """Which games are meant. The fields are those of a `Question`."""

    game: str | None = None
    app: str | None = None
    filters: dict[str, list[str]] = {}
    since: datetime | None = None
    before: datetime | None = None
    any_version: bool = False  # `ruleset` matches under every version of the rules

    @property
    def narrows(self) -> bool:
        return bool(self.app or self.filters or self.since or self.before)


class Question(Struct, frozen=True):
    game: str
    name: str
    app: str | None = None  # only this app's games
    filters: dict[str, list[str]] = {}  # a game passes if, for each filter, it has any of the values (`every_tag`: all)
    since: datetime | None = None
    before: datetime | None = None
    by: list[str] = []
    compare: tuple[str, str] | None = None  # two values of the first `by`
    parameters: dict[str, str] = {}
    format: str = "json"
    fresh: bool = False
    tz: str = "UTC"
    with_private: bool = False  # games with a private card set count too
    variables: dict[str, list[str]] = {}  # for the SQL: players and cards that were named, as the lake writes them

    @property
    def selection(self) -> Selection:
        filters = {name: values for name, values in self.filters.items() if name != "card"}
        return Selection(self.game, self.app, filters, self.since, self.before, bool(self.statistic.rated))

    @property
    def adjusts_luck(self) -> bool:
        return ADJUST in self.statistic.parameters and self.parameters.get(ADJUST.name) == "luck"

    @property
    def sql(self) -> str:
        variants = [split.sql for split in self.statistic.splits if split.sql and split.name in self.by]
        query = query_of(self.game, self.statistic, variants[0] if variants else self.statistic.sql)
        return f"WITH plain AS ({query}\n) {sql.read('stats/less_luck')}" if self.adjusts_luck else query

    @property
    def statistic(self) -> Statistic:
        return find_statistic(self.game, self.name)

    @property
    def dimensions(self) -> list[str]:
        """What tells rows apart, beside `simulated` and `ruleset`."""
        statistic = self.statistic
        replaced = {split.replaces for split in statistic.splits if split.name in self.by}
        names = [*self.by, *(name for name in statistic.dimensions if name not in replaced)]
        return [name for name in dict.fromkeys(names) if name not in ("simulated", "ruleset")]


def find_statistic(game: str, name: str) -> Statistic:
    if game not in KINDS:
        raise NoSuchStatistic(f"There is no such game. The games are: {', '.join(GAMES)}, and the app's titles.")
    known = statistics_of(game)
    if name not in known:
        raise NoSuchStatistic(
            f"There is no such statistic. Those of {game if game in GAMES else 'a title'} are: {', '.join(known)}."
        )
    return known[name]


def read_question(
    game: str, name: str, pairs: Iterable[tuple[str, str]], *, app: str | None = None, default_format: str = "json"
) -> Question:
    statistic = find_statistic(game, name)
    own = {parameter.name: parameter for parameter in statistic.parameters}
    given = collect(pairs, [*FILTERS, "by", "compare", "format", "fresh", *own])
    by = _by(game, statistic, given["by"])
    for key, taken in own_filters(game, statistic).items():
        if given[key] and not taken:
            raise BadQuestion(key, f"{name} of {game} has no {key} to filter by")
    if given["card"] and statistic.needs_odds and any(each.replaces for each in statistic.splits if each.name in by):
        raise BadQuestion("card", "this `by` takes a whole group of cards as one, so no single card can be picked")
    selection = read_selection(given, game, app)
    return Question(
        game,
        name,
        app,
        filters=selection.filters,
        since=selection.since,
        before=selection.before,
        by=by,
        tz=str(_zone(single("tz", given))),
        compare=_compare(statistic, by, single("compare", given)),
        parameters={key: value for key in own if (value := _parameter(own[key], given)) is not None},
        format=choice("format", single("format", given) or default_format, list(FORMATS)),
        fresh=boolean("fresh", single("fresh", given) or "false") == "true",
    )


def read_selection(given: defaultdict[str, list[str]], game: str | None, app: str | None) -> Selection:
    zone = _zone(single("tz", given))
    filters = {key: [read(key, value) for value in given[key]] for key, read in _READERS.items() if given[key]}
    since, before = (_moment(key, single(key, given), zone) for key in ("from", "to"))
    return Selection(game, app, filters, since, before)


def collect(pairs: Iterable[tuple[str, str]], known: Sequence[str]) -> defaultdict[str, list[str]]:
    """An empty value, as a form sends for a field left blank, counts as absent."""
    given = defaultdict(list)
    for key, value in pairs:
        if key not in known:
            shown = "".join(letter if letter.isprintable() else "?" for letter in key[:40])
            raise BadQuestion(shown, f"there is no such parameter; it takes {', '.join(dict.fromkeys(known))}")
        if len(value) > MAX_TEXT or re.search("[\0\ud800-\udfff]", value):
            raise BadQuestion(key, f"it must be text of at most {MAX_TEXT} characters, with no NUL")
        if value:
            given[key].append(value)
        if len(given[key]) > MAX_VALUES:
            raise BadQuestion(key, f"it takes at most {MAX_VALUES} values")
    return given


def single(key: str, given: defaultdict[str, list[str]]) -> str | None:
    if len(given[key]) > 1:
        raise BadQuestion(key, "it takes one value")
    return given[key][0] if given[key] else None


def choice(key: str, value: str, choices: Sequence[str]) -> str:
    plain = value.strip().lower()
    if plain not in choices:
        raise BadQuestion(key, f"it must be one of {', '.join(choices)}, not {value[:40]!r}")
    return plain


def boolean(key: str, value: str) -> str:
    return choice(key, value, ("true", "false"))


def _integer(key: str, value: str, minimum: int, maximum: int) -> str:
    if not re.fullmatch("-?[0-9]{1,12}", value.strip()) or not minimum <= int(value) <= maximum:
        raise BadQuestion(key, f"it must be a whole number from {minimum} to {maximum}, not {value[:40]!r}")
    return str(int(value))


def _card_set(key: str, value: str) -> str:
    plain = value.strip().lower()
    if not re.fullmatch("[a-z0-9_-]+@[0-9]+", plain):
        raise BadQuestion(key, f"a card set is written name@version, not {value[:40]!r}")
    return plain


def _bot(key: str, value: str, nobody: str) -> str:
    """An analyst's own bot is named `module:function`."""
    return value.strip() if ":" in value else choice(key, value, (*BOTS, nobody))


def _lineup(key: str, value: str) -> str:
    """In any order. A plus sign that was not escaped arrives as a space."""
    return "+".join(sorted({_bot(key, name, "people") for name in re.split(r"[+\s]+", value.strip())}))


# Each gives the value as DuckDB writes it.
_READERS: dict[str, Callable[[str, str], str]] = {
    "simulated": boolean,
    "imported": boolean,
    "waived": boolean,
    "ruleset": lambda key, value: value.strip(),
    "card_set": _card_set,
    "player_count": lambda key, value: _integer(key, value, 1, 100),
    "dealing": lambda key, value: choice(key, value, ("server", "table")),
    "bot": lambda key, value: _bot(key, value, "none"),
    "lineup": _lineup,
    "ended": lambda key, value: choice(key, value, get_args(Ended)),
    "card": lambda key, value: value.strip(),
    "deck": lambda key, value: value.strip().lower(),
    "difficulty": lambda key, value: value.strip().lower(),
    "player": lambda key, value: value,
    "tag": lambda key, value: value,
    "every_tag": lambda key, value: value,
}


def _zone(name: str | None) -> tzinfo:
    try:
        return zone_named(name)
    except ValueError as error:
        raise BadQuestion("tz", str(error)) from None


def _moment(key: str, value: str | None, zone: tzinfo) -> datetime | None:
    try:
        return None if value is None else period_bound(value, zone, end=key == "to")
    except ValueError as error:
        raise BadQuestion(key, str(error)) from None


def _by(game: str, statistic: Statistic, values: list[str]) -> list[str]:
    known = groupings(game, statistic)
    by = list(dict.fromkeys(choice("by", name, list(known)) for value in values for name in value.split(",")))
    if len(by) > MAX_GROUPINGS:
        raise BadQuestion("by", f"it takes at most {MAX_GROUPINGS} groupings")
    for name in by:
        stands_for = known[name].replaces
        for other in by:
            if other != name and stands_for is not None and stands_for in (other, known[other].replaces):
                raise BadQuestion("by", f"it takes {name} or {other}, not both")
    return by


def _compare(statistic: Statistic, by: list[str], value: str | None) -> tuple[str, str] | None:
    if value is None:
        return None
    if statistic.rated and by[:1] != ["player"]:
        raise BadQuestion("compare", "ratings compare only on one board, so it takes two players, with by=player")
    if not statistic.measures and not statistic.rated:
        raise BadQuestion("compare", f"{statistic.name} has no value to compare")
    if not by:
        raise BadQuestion("compare", "it needs `by` to say what the two groups are groups of")
    try:
        groups = next(csv.reader([value], skipinitialspace=True, strict=True))
    except csv.Error:
        groups = []
    read = _READERS.get(by[0], lambda key, group: group.strip())
    groups = [read("compare", group) for group in groups]
    if len(groups) != 2 or groups[0] == groups[1] or not all(groups):
        raise BadQuestion("compare", 'it takes two different groups, like A,B; put one that has a comma in "quotes"')
    return groups[0], groups[1]


def _parameter(parameter: Parameter, given: defaultdict[str, list[str]]) -> str | None:
    key = parameter.name
    value = single(key, given) or parameter.default
    if value is None:
        if parameter.required:
            raise BadQuestion(key, "this statistic needs it")
        return None
    if parameter.kind == "integer":
        return _integer(key, value, parameter.minimum, parameter.maximum)
    return choice(key, value, parameter.choices) if parameter.kind == "choice" else value
