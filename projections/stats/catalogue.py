"""Every statistic, and its description for people and for charts."""

from collections import ChainMap
from collections.abc import Mapping
from typing import Any

from msgspec import Struct
from msgspec.structs import fields

from domain.extras.statistic import Measure, Statistic
from domain.match.rules import Rules
from domain.registry import GAMES
from domain.titles import TITLE_KINDS
from projections import sql
from projections.packages import game_module, game_statements
from projections.stats import fairness, general, players

# What `by=` takes on every statistic. `groupings` says which do not apply to one.
GROUPS = {
    "simulated": "Simulated or played by people",
    "ruleset": "Ruleset",
    "card_set": "Card set",
    "player_count": "Number of players",
    "dealing": "Dealt by the server or at a table",
    "imported": "Imported or recorded here",
    "tag": "Tag",
    "month": "Month in which the game finished",
    "player": "Player",
    "bot": "Bot",
    "seat": "Seat",
    "turn_order": "Place in the order of play",
    "deck": "Deck",
    "rounds": "Rounds played",
    "lineup": "Lineup of people and bots",
    "ended": "How the game ended",
    "waived": "A rule was waived or not",
}
NO_VARIATION = "Every game gave the same value, so the data say nothing of its spread."
# The groupings that an answer's `mixed` can name.
STRATA = ("rounds", "lineup", "player_count", "ended")
FILTERS = {
    "simulated": "`true` for games with a bot in any seat, `false` for the others.",
    "ruleset": "A `ruleset` as the rows give it.",
    "card_set": "`name@version`.",
    "player_count": "The number of seats.",
    "dealing": "`server` or `table`.",
    "player": "The app's id of a player, or a `player_key`.",
    "bot": "A bot's name, such as `greedy`, or `none` for people.",
    "imported": "`true` or `false`.",
    "tag": "A tag that the game has now.",
    "every_tag": "A tag that the game must have. Repeat it for games that have all of several.",
    "ended": "How the game ended, such as `played_out` or `resignation`.",
    "waived": "`true` for games in which the referee let a play against the rules stand, `false` for the others.",
    "lineup": "Who played, such as `people` or `greedy+random`.",
    "card": "A card's id or name, in a statistic that counts by card.",
    "deck": "The deck that a seat chose, in a game that has them.",
    "difficulty": "The option of that name, in a game that has it.",
    "from": "Games that finished on or after this date or time.",
    "to": "Games that finished on or before this date, or before this time.",
    "tz": "An IANA time zone, for `from`, `to` and `by=month`. Default: UTC.",
}


class ValueColumn(Struct):
    column: str
    title: str
    unit: str
    low: str
    high: str
    descriptive: bool = False


class Grouping(Struct):
    name: str
    title: str
    replaces: str | None = None


class ExtraParameter(Struct):
    name: str
    title: str
    kind: str
    choices: list[str]
    default: str | None
    required: bool


class StatisticEntry(Struct):
    """A row is told from the others by `simulated`, `ruleset`, the `by=` columns and the `dimensions`."""

    game: str
    name: str
    path: str
    title: str
    definition: str
    chart: str
    dimensions: list[str]
    values: list[ValueColumn]  # the headline first
    no_effect: float | None
    counts: list[str]
    by: list[Grouping]
    comparable: bool
    parameters: list[ExtraParameter]
    filters: list[str] = []  # which of `card`, `deck` and `difficulty` it takes
    lead: str | None = None  # the value to show first, if not the headline
    opens_by: list[str] = []  # the groupings to show first


class Catalogue(Struct):
    statistics: list[StatisticEntry]
    filters: dict[str, str]


KINDS: Mapping[str, type[Rules[Any]]] = ChainMap(GAMES, dict(TITLE_KINDS))  # all that a question can be about


def _analysis(game: str) -> object:
    return game_module(GAMES[game], "analysis") if game in GAMES else None


def note_on(game: str, name: str) -> str:
    """What a game's package says of how to read one of its statistics."""
    return str(getattr(_analysis(game), "NOTES", {}).get(name, ""))


def _own_statistics(game: str) -> tuple[Statistic, ...]:
    return getattr(_analysis(game), "STATISTICS", ())


def query_of(game: str, statistic: Statistic, name: str) -> str:
    """The SQL that a statistic, or one of its splits, names."""
    if any(own.name == statistic.name for own in _own_statistics(game)):
        return game_statements(GAMES[game], "analysis.sql")[name]
    return sql.read(f"stats/{name}")


def statistics_of(game: str) -> dict[str, Statistic]:
    """A game's own statistic replaces a shared one of the same name."""
    if game in TITLE_KINDS:  # they have results alone, and so only the statistics of players that count those
        of_results = (each for each in players.STATISTICS if "results" in each.also_counts)
        return {each.name: each for each in of_results if each.applies_to(TITLE_KINDS[game])}
    own = _own_statistics(game)
    found = (*general.STATISTICS, *own, *players.STATISTICS, *fairness.STATISTICS, *own)
    return {each.name: each for each in found if game in (each.games or [game]) and each.applies_to(GAMES[game])}


def own_filters(game: str, statistic: Statistic) -> dict[str, bool]:
    """The filters that only some statistics take, and whether this one does."""
    return {
        "card": "card" in statistic.dimensions or statistic.split("card") is not None,
        "deck": KINDS[game].chooses_decks and not statistic.rated,
        "difficulty": any(field.name == "difficulty" for field in fields(KINDS[game].options_type)),
    }


def groupings(game: str, statistic: Statistic) -> dict[str, Grouping]:
    offered = {"seat": statistic.per_seat, "turn_order": statistic.per_seat, **own_filters(game, statistic)}
    found = {name: Grouping(name, title) for name, title in GROUPS.items() if offered.get(name, True)}
    if statistic.measures:  # so that `compare=` can name one
        titled = {name: name.replace("_", " ").capitalize() for name in statistic.dimensions}
        found = {name: Grouping(name, title) for name, title in titled.items()} | found
    return found | {split.name: Grouping(split.name, split.title, split.replaces) for split in statistic.splits}


def bounds_of(statistic: Statistic, measure: Measure) -> tuple[str, str]:
    prefix = "" if measure is statistic.measures[0] else f"{measure.name}_"
    return f"{prefix}low", f"{prefix}high"


def catalogue() -> Catalogue:
    return Catalogue([_entry(game, each) for game in GAMES for each in statistics_of(game).values()], FILTERS)


def entries_of(game: str) -> dict[str, StatisticEntry]:
    return {name: _entry(game, each) for name, each in statistics_of(game).items()}


def _entry(game: str, statistic: Statistic) -> StatisticEntry:
    values = [
        ValueColumn(measure.name, measure.title, measure.unit, *bounds_of(statistic, measure), measure.descriptive)
        for measure in statistic.measures
    ]
    values += [
        ValueColumn(name, title, values[0].unit, f"{name}_low", f"{name}_high")
        for name, title, _ in statistic.quantiles
    ]
    return StatisticEntry(
        game=game,
        name=statistic.name,
        path=f"/v1/stats/{game}/{statistic.name}",
        title=statistic.title,
        definition=f"{statistic.definition} {note_on(game, statistic.name)}".rstrip(),
        chart=statistic.chart,
        dimensions=list(statistic.dimensions),
        values=[ValueColumn(*statistic.value, "low", "high")] if statistic.value else values,
        no_effect=statistic.no_effect,
        counts=list(statistic.counts),
        by=list(groupings(game, statistic).values()),
        comparable=bool(statistic.measures),
        parameters=[
            ExtraParameter(each.name, each.title, each.kind, list(each.choices), each.default, each.required)
            for each in statistic.parameters
        ],
        filters=[name for name, taken in own_filters(game, statistic).items() if taken],
        lead=statistic.lead,
        opens_by=getattr(_analysis(game), "OPENS_BY", {}).get(statistic.name, []),
    )
