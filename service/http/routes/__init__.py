"""The API's routes: a module for each group, each with a `ROUTER`."""

from service.http.routes import (
    admin,
    card_sets,
    disputes,
    docs,
    games,
    health,
    moves,
    players,
    receipts,
    records,
    results,
    rules,
    shares,
    standings,
    stats,
)

ROUTERS = [
    games.ROUTER,
    moves.ROUTER,
    disputes.ROUTER,
    shares.ROUTER,
    records.ROUTER,
    receipts.ROUTER,
    rules.ROUTER,
    results.ROUTER,
    players.ROUTER,
    standings.ROUTER,
    card_sets.ROUTER,
    stats.ROUTER,
    admin.ROUTER,
    health.ROUTER,
    docs.ROUTER,
]
