"""Standings from the lake, which already knows each game's places, its date, and whether it was entered twice."""

from collections import Counter

from domain.titles import TITLE_KINDS
from projections import sql
from projections.lake.caps import Caps, PastCap
from projections.lake.folder import Folder
from projections.lake.parts import Runner
from projections.lake.reading import reading
from projections.lake.source import Connection
from projections.standings import Finishes, League, Standings, ranked
from projections.stats.census import take_census
from projections.stats.engine import open_whole
from projections.stats.question import Question

MAX_PLAYERS = 10_000


def standings(connection: Connection, folder: Folder, league: League, caps: Caps) -> Standings:
    query = sql.read("stats/players/standings")
    filters = {"simulated": ["false"], "tag": league.tags, "every_tag": league.every_tag}
    filters = {name: values for name, values in filters.items() if values}
    finishes: list[Finishes] = []
    games, excluded = 0, Counter[str]()
    with reading(connection, folder, caps, with_private=league.with_private) as reader:
        runner = Runner(reader, caps)
        for game in league.games:
            # The games that count are those of the players' histories.
            own = filters | {"kind": [league.title]} if league.title and game in TITLE_KINDS else filters
            question = Question(game, "player-history", league.app, own, league.since, league.before)
            census = take_census(connection, reader, runner, question)
            games += census.games
            excluded.update(census.excluded)
            if census.games:
                open_whole(reader, census, question, query)
                finishes += map(Finishes._make, reader.duck.execute(query).fetchall())
    keys = list({each.player for each in finishes})
    if len(keys) > MAX_PLAYERS:
        raise PastCap("too_many_rows", f"The standings have over {MAX_PLAYERS} players. Choose a tag or a period.")
    found = connection.execute(sql.read("players/by_ids"), (keys,))
    rows = ranked(finishes, league.points, {key: (player_id, name) for key, player_id, name in found})
    return Standings(rows, games, [*map(float, league.points)], dict(excluded), reader.as_of)
