"""What an outside package must pass as it is loaded: whatever would otherwise break a part that all games share."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import msgspec

from domain.extras.statistic import Statistic
from domain.match.events import codec_for
from domain.match.rules import Rules
from projections.lake import tables
from projections.packages import Unusable, game_file, game_module, game_statements
from projections.shipped_sets import shipped_sets


def check_package(versions: Sequence[type[Rules[Any]]]) -> None:
    game = versions[-1]
    with _reading("The types of its moves, facts, state, table and options"):
        for version in versions:
            codec_for(version)
        shapes = [*game.move_types, *game.fact_types, game.table_type, game.options_type, game.card_set_type]
        msgspec.json.schema_components(shapes)
    with _reading("Its card sets"):
        for card_set in shipped_sets(game):
            card_set.check()
    for name in ("rules.md", "table.html"):
        with _reading(name):
            if file := game_file(game, name):
                file.read_text(encoding="utf-8")
    with _reading("taps.py"):
        game_module(game, "taps")
    with _reading("lake.sql"):
        prefix = f"{game.name.replace('-', '_')}_"
        for name in game_statements(game, "lake.sql"):
            if not (name.startswith(prefix) and name.isascii() and name.isidentifier()):
                raise Unusable(f"lake.sql: the table {name} needs a plain name that begins with {prefix}.")
            if name in tables.shared_names():
                raise Unusable(f"lake.sql: the table {name} is one of tablelog's.")
    with _reading("analysis.sql"):
        queries = game_statements(game, "analysis.sql")
    with _reading("analysis.py"):
        for statistic in getattr(game_module(game, "analysis"), "STATISTICS", ()):
            _check_statistic(statistic, queries)


def _check_statistic(statistic: Any, queries: dict[str, str]) -> None:
    if not isinstance(statistic, Statistic):
        raise Unusable("analysis.py: `STATISTICS` must be a tuple of `Statistic`.")
    of_splits = (name for split in statistic.splits for name in (split.sql, split.values_sql) if name)
    for name in (statistic.sql, *of_splits):
        if name not in queries:
            raise Unusable(f"analysis.sql has no `-- name: {name}`, which the statistic {statistic.name} needs.")


@contextmanager
def _reading(what: str) -> Iterator[None]:
    try:
        yield
    except Unusable:
        raise
    except Exception as error:
        raise Unusable(f"{what} could not be read. {type(error).__name__}: {error}") from None
