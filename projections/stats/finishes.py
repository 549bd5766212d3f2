"""How each seat of a league's games finished, up to the last commit.

Standings are read straight after a write, and a pass of the lake costs far more than they do. So a league's seats are
read from the lake once, kept in this process, and brought up to date from the log. The lake's own code folds a game.
"""

from datetime import UTC, datetime
from hashlib import sha256
from typing import Any, NamedTuple

import msgspec
import polars as pl
from cachetools import LRUCache
from msgspec.structs import asdict

from domain.registry import GAMES
from projections import sql
from projections.lake.caps import Caps
from projections.lake.folder import Folder
from projections.lake.reading import reading
from projections.lake.rows import GameRows, has_ended
from projections.lake.source import Connection, GameVersion, read_games
from projections.standings import LeagueGames
from projections.stats.question import Selection
from projections.stats.scope import passing_games

CACHE_BYTES = 128 * 2**20
# Past either, the lake is the quicker way.
MAX_CHANGED_GAMES = 5_000
MAX_EVENTS_TO_FOLD = 10_000
_ENTRY_BYTES = 16_000  # what even an empty frame costs

_TIME = pl.Datetime("us", "UTC")
_OF_GAME: dict[str, Any] = {
    "game": pl.Int64,
    **dict.fromkeys(("kind", "ended", "fingerprint"), pl.String),
    **dict.fromkeys(("is_title", "imported", "cooperative", "lowest_wins"), pl.Boolean),
    "player_count": pl.Int32,
    **dict.fromkeys(("finished_at", "refereed_at"), _TIME),
}
_OF_SEAT: dict[str, Any] = {
    **dict.fromkeys(("seat", "side", "final_place"), pl.Int32),
    **dict.fromkeys(("player", "left_how"), pl.String),
    "score": pl.Int64,
    **dict.fromkeys(("exact_score", "win"), pl.Float64),
}


class Finishes(NamedTuple):
    seats: pl.DataFrame  # of every game between people that has ended, copies and abandoned ones too
    position: int  # they stand for every change to a summary up to this one
    last_gap: int  # the log's, which moves when a failover or a restore has taken history away
    unreadable: int
    as_of: datetime


def _size_bytes(finishes: Finishes) -> int:
    return _ENTRY_BYTES + int(finishes.seats.estimated_size())


_kept: LRUCache[bytes, Finishes] = LRUCache(CACHE_BYTES, getsizeof=_size_bytes)


def forget_finishes() -> None:
    """They may hold the key of a player who has been erased."""
    _kept.clear()


def finishes_of(
    connection: Connection, folder: Folder, games: LeagueGames, caps: Caps, *, lake_is_fresh: bool
) -> Finishes | None:
    """None if the lake is so far behind that it must catch up first."""
    key = sha256(msgspec.msgpack.encode((str(folder.path), games))).digest()
    [(now, position, last_gap)] = connection.execute(sql.read("standings/log_head")).fetchall()
    head = Finishes(pl.DataFrame(), position, last_gap, 0, now.astimezone(UTC))
    kept, found = _kept.pop(key, None), None
    if kept is not None and kept.last_gap == last_gap and kept.position <= position:
        found = _brought_up(connection, games, kept, head)
    if found is None:
        stored = _from_lake(connection, folder, games, caps, last_gap)
        found = stored if lake_is_fresh else _brought_up(connection, games, stored, head)
    if found is not None and _size_bytes(found) <= CACHE_BYTES:
        _kept[key] = found
    return found


def _from_lake(connection: Connection, folder: Folder, games: LeagueGames, caps: Caps, last_gap: int) -> Finishes:
    kinds = [games.game] if games.game else []
    filters = {"simulated": ["false"], "tag": games.tags, "every_tag": games.every_tag, "kind": kinds}
    installed = None if games.title else games.game
    wanted = {name: values for name, values in filters.items() if values}
    with reading(connection, folder, caps, with_private=True) as reader:
        passing, values = passing_games(reader, Selection(installed, games.app, wanted, games.since, games.before))
        both = f"({passing}) JOIN ({reader.stored('seats', installed)}) USING (game)"
        rows = reader.duck.sql(f"SELECT {', '.join(_OF_GAME | _OF_SEAT)} FROM {both}", params=values)
        seats = _placed(pl.DataFrame(rows).cast(pl.Schema(_OF_GAME | _OF_SEAT)))
    whose = {"lake": reader.lake, "kinds": kinds or list(GAMES), "app": games.app}
    [(unreadable,)] = connection.execute(sql.read("standings/count_unreadable"), whose).fetchall()
    return Finishes(seats, reader.checkpoint, last_gap, unreadable, reader.as_of)


def _brought_up(connection: Connection, games: LeagueGames, last: Finishes, head: Finishes) -> Finishes | None:
    """A game that changes after `head` was read may be taken in twice, which does no harm."""
    wanted = asdict(games) | {"after": last.position, "limit": MAX_CHANGED_GAMES + 1}
    changed = connection.execute(sql.read("standings/changed_games"), wanted).fetchall()
    counting = [GameVersion(*game) for *game, counts in changed if counts]
    if len(changed) > MAX_CHANGED_GAMES or sum(each.version for each in counting) > MAX_EVENTS_TO_FOLD:
        return None
    rows = []
    for stored in read_games(connection, counting):
        try:
            rules, events = stored.read()
            if has_ended(events):
                rows += _seat_rows(GameRows(stored, rules, events))
        except Exception:  # the lake logs and counts a game that cannot be read
            return None
    seats = last.seats
    if changed:
        seats = seats.filter(~pl.col("game").is_in([number for _, number, *_ in changed]))
    if rows:
        seats = pl.concat([seats, _placed(pl.DataFrame(rows, _OF_GAME | _OF_SEAT, orient="row"))], rechunk=True)
    return head._replace(seats=seats, unreadable=last.unreadable)


def _seat_rows(folded: GameRows) -> list[list[object]]:
    tables = folded.tables()
    game = asdict(tables["games"][0])
    game |= {name: game[name] and datetime.fromisoformat(game[name]) for name in ("finished_at", "refereed_at")}
    return [
        [*(game[name] for name in _OF_GAME), *(getattr(seat, name) for name in _OF_SEAT)] for seat in tables["seats"]
    ]


def _placed(seats: pl.DataFrame) -> pl.DataFrame:
    """With whether each seat `earns`, its side's `place`, and how many sides are `tied` there.

    A seat that forfeited or was disqualified earns nothing, nor does a team or a lone player that lost.
    A side that earns nothing comes last.
    """
    against_the_game = pl.col("cooperative") | (pl.col("player_count") == 1)
    put_out = pl.col("left_how").fill_null("").is_in(["forfeited", "disqualified"])
    marked = seats.lazy().with_columns(earns=~put_out & ((pl.col("win") > 0) | ~against_the_game))
    sides = (
        marked.group_by("game", "side")
        .agg(last=~pl.col("earns").any(), final_place=pl.col("final_place").min().fill_null(0))
        .select("game", "side", place=pl.struct("last", "final_place").rank("min").over("game"))
        .with_columns(tied=pl.len().over("game", "place"))
    )
    return marked.join(sides, on=["game", "side"]).drop("side", "final_place", "left_how", "player_count").collect()
