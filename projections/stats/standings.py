"""Standings from the lake, which already knows each game's places, its date, and whether it was entered twice."""

from collections import Counter

import sql
from projections.lake.caps import Caps, PastCap
from projections.lake.folder import Folder
from projections.lake.reading import reading
from projections.lake.source import Connection
from projections.standings import Finishes, League, Standings, ranked
from projections.stats.question import Question
from projections.stats.scope import Scope

MAX_PLAYERS = 10_000


def standings(connection: Connection, folder: Folder, league: League, caps: Caps) -> Standings:
    query = sql.read("stats/players/standings")
    filters = {"simulated": ["false"], "tag": league.tags, "every_tag": league.every_tag}
    filters = {name: values for name, values in filters.items() if values}
    finishes: list[Finishes] = []
    games, excluded = 0, Counter[str]()
    with reading(connection, folder, caps, with_private=league.with_private) as reader:
        for number, game in enumerate(league.games):
            reader.duck.execute(f"CREATE SCHEMA game_{number}; USE game_{number}")  # a scope makes tables
            # The games that count are those of the players' histories.
            question = Question(game, "player-history", league.app, filters, league.since, league.before)
            scope = Scope(connection, reader, question)
            games += scope.games
            excluded.update(scope.excluded)
            if scope.games:
                scope.open_tables(query)
                finishes += map(Finishes._make, reader.duck.execute(query).fetchall())
    keys = list({each.player for each in finishes})
    if len(keys) > MAX_PLAYERS:
        raise PastCap("too_many_rows", f"The standings have over {MAX_PLAYERS} players. Choose a tag or a period.")
    found = connection.execute("SELECT id::text, external_id, name FROM players WHERE id = ANY(%s::uuid[])", (keys,))
    rows = ranked(finishes, league.points, {key: (player_id, name) for key, player_id, name in found})
    return Standings(rows, games, [*map(float, league.points)], dict(excluded), reader.as_of)
