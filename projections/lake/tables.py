"""The lake's tables. Those in `PUBLIC` are released: add columns at the end, and never change or drop one."""

from collections.abc import Callable, Iterable
from functools import cache
from hashlib import sha256
from typing import Annotated, Any, get_args, get_type_hints

from msgspec import Struct

from domain.registry import GAMES
from projections import sql
from projections.packages import game_statements

# Raise it when the same games would give other rows. Every lake then rebuilds itself.
FORMAT = 3

Number = Annotated[int, "BIGINT"]
Time = Annotated[str | None, "TIMESTAMPTZ"]
Json = Annotated[object, "VARCHAR"]


class GameRow(Struct):
    game: Number
    id: str
    version: int
    kind: str
    app: str
    ruleset: str
    rules_version: int
    card_set: str | None
    options: Json
    player_count: int
    cooperative: bool
    dealing: str
    simulated: bool
    imported: bool
    tags: list[str]
    started_at: Time
    finished_at: Time
    rounds: int
    turns: int
    moves: int
    winners: list[int]
    undos: int
    corrections: int
    undone_moves: int
    proposals: int
    rulings: int
    adjustments: int
    unnamed_draws: int
    peeked_draws: int
    foreseen_draws: int
    fingerprint: str
    ended: str
    lineup: str
    refereed_at: Time
    waivers: int
    lowest_wins: bool
    deal: str | None
    is_title: bool


class SeatRow(Struct, gc=False):
    game: Number
    seat: int
    player: str | None
    bot: str | None
    score: Number
    standing: Number
    win: float
    left_how: str | None
    left_version: int | None
    turn_order: int | None
    deck: str | None
    side: int
    final_place: int | None
    exact_score: float | None


class EventRow(Struct, gc=False):
    game: Number
    version: int
    type: str
    seat: int | None
    actor: str
    recorded_at: Time
    played_at: Time
    round: int | None
    turn: int | None
    move_type: str
    card: str | None
    move: Json
    undone: bool


class FactRow(Struct, gc=False):
    game: Number
    version: int
    step: int
    round: int
    turn: int
    type: str
    seat: int | None
    target: int | None
    card: str | None
    data: Json


class TurnRow(Struct, gc=False):
    game: Number
    version: int
    round: int
    turn: int
    seat: int
    seat_turn: int
    standings: Annotated[list[int], "BIGINT[]"]


class DrawRow(Struct, gc=False):
    game: Number
    version: int
    round: int
    turn: int
    seat: int
    pile: str
    shuffle: int
    place: int
    card: str | None
    type: str | None
    rank: str | None
    suit: str | None
    destination: str
    cards_left: int
    copies_left: int | None
    gained: bool
    opening: bool
    early: bool
    foreseen: bool
    hand: int = 0  # set once the hand is complete


class HandRow(Struct, gc=False):
    """Cards that arrived together, with their `projections.hands.Odds`."""

    game: Number
    shuffle: int
    hand: int
    redrawn: bool  # it is of the cards that filled no place, and may be empty
    seat: int
    gained: bool
    early: bool
    foreseen: bool
    chance: float
    linear: float
    quadratic: float
    last_of_deal: int = 0  # the last hand that was dealt with it


class UndrawnRow(Struct, gc=False):
    """A copy that left its pile with no chance involved, or never left it."""

    game: Number
    shuffle: int
    last_of_deal: int  # the last hand that it could have been in
    redrawn: bool
    card: str | None
    type: str | None
    rank: str | None
    suit: str | None


class PlayRow(Struct, gc=False):
    """The seat played this card at least once."""

    game: Number
    seat: int
    card: str | None
    type: str | None
    rank: str | None
    suit: str | None


class CardRow(Struct):
    kind: str
    ruleset: str
    card_set: str | None
    card: str
    name: str
    type: str | None
    rank: str | None
    suit: str | None
    copies: int | None
    abilities: list[str]
    definition: Json


class MarkedGameRow(GameRow):
    counted: bool
    no_move: bool


class ReviewRow(Struct):
    game: Number
    seat: int
    luck: float | None
    loss: float
    decisions: int
    mistakes: int
    skill: float
    skill_decisions: int


# Every game that has ended is in `games` and `seats`. Only one that was played to a finish is in the others.
STORED: dict[str, type[Struct]] = {
    "games": GameRow,
    "seats": SeatRow,
    "events": EventRow,
    "facts": FactRow,
    "turns": TurnRow,
    "draws": DrawRow,
}
# The others only feed the derived tables.
STAGED: dict[str, type[Struct]] = {**STORED, "hands": HandRow, "undrawn": UndrawnRow, "plays": PlayRow}

PLAYED = ("played_out", "resignation", "forfeit", "time")
_RESULTS, _ABANDONED = ("result_only",), ("turn_cap", "abandoned")
BYE = "bye"  # an ending of the lake's own: to the API, a bye is a result
# Users get `games` and `seats` split by how the games ended: each such table's source, and its endings.
BY_ENDING = {
    "games": ("games", PLAYED),
    "seats": ("seats", PLAYED),
    "results": ("games", _RESULTS),
    "result_seats": ("seats", _RESULTS),
    "abandoned": ("games", _ABANDONED),
    "abandoned_seats": ("seats", _ABANDONED),
    "byes": ("games", (BYE,)),
    "bye_seats": ("seats", (BYE,)),
}
PUBLIC = STORED | {table: STORED[source] for table, (source, _) in BY_ENDING.items()}
# These are made when they are asked for, by projections/stats/user_tables.py.
VIEWS: dict[str, type[Struct]] = {"all_games": MarkedGameRow, "all_seats": SeatRow, "reviews": ReviewRow}
DOCUMENTED: dict[str, type[Struct]] = {**PUBLIC, "cards": CardRow, **VIEWS}

_SQL_TYPES: dict[Any, str] = {
    int: "INTEGER",
    int | None: "INTEGER",
    float: "DOUBLE",
    float | None: "DOUBLE",
    bool: "BOOLEAN",
    str: "VARCHAR",
    str | None: "VARCHAR",
    list[str]: "VARCHAR[]",
    list[int]: "INTEGER[]",
}


def endings_of(also: Iterable[str]) -> list[str]:
    """Of the games in `games`, and in these other public tables."""
    return [ending for table in ("games", *also) for ending in BY_ENDING[table][1]]


def public_rows(table: str, stored: Callable[[str], str]) -> str:
    """A query for a table as users know it. `stored` gives a query for a table as the lake holds it."""
    if table not in BY_ENDING:
        return stored(table)
    source, endings = BY_ENDING[table]
    games = f"SELECT * FROM ({stored('games')}) WHERE ended IN {list(endings)}"
    return games if source == "games" else f"SELECT * FROM ({stored(source)}) SEMI JOIN ({games}) USING (game)"


@cache
def columns(table: str) -> dict[str, str]:
    """Each column's DuckDB type."""
    hints = get_type_hints((STAGED | DOCUMENTED)[table], include_extras=True)
    return {name: _SQL_TYPES.get(hint) or get_args(hint)[1] for name, hint in hints.items()}


def _derived_for_all() -> dict[str, str]:
    return sql.statements(sql.FOLDER / "lake" / "derived.sql")


def shared_names() -> set[str]:
    return {*STAGED, *DOCUMENTED, *_derived_for_all()}


@cache
def derived(kind: str | None = None) -> dict[str, str]:
    """The SQL of each table that is worked out as games come in, to spare statistics the work.

    Each has a `game` column. Those of all games are in sql/lake/derived.sql, and a game's own in its `lake.sql`.
    """
    found = _derived_for_all()
    for name, game in GAMES.items():
        if kind in (None, name):
            found |= game_statements(game, "lake.sql")
    return found


@cache
def lake_format() -> str:
    """Changes by itself with the columns, derived tables, rules and their packages. For all else, raise `FORMAT`."""
    games = [
        (name, GAMES[name].version, each.is_own or (each.package, each.package_version))
        for name, each in GAMES.playable.items()
    ]
    shape = [columns(table) for table in STAGED], derived(), games
    return f"{FORMAT}-{sha256(repr(shape).encode()).hexdigest()[:12]}"
