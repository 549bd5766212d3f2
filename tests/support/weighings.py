"""The server's weighing of games, for a log that has no server."""

from projections import sql
from projections.weighing import weigh_stored_game


def weigh_queued(connection):
    queued = connection.execute("SELECT game::text, version, model FROM weighings WHERE place IS NOT NULL").fetchall()
    for game, version, model in queued:
        wanted = {"game": game, "version": version}
        bodies, card_set, *_ = connection.execute(sql.read("reviews/source"), wanted).fetchone()
        offsets = weigh_stored_game(bodies, card_set)
        connection.execute(sql.read("weighings/store"), wanted | {"model": model, "offsets": offsets})
    return len(queued)
