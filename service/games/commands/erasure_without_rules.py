"""Erasing a seat from a game whose package is not installed. Erasure cannot wait for it, and needs no rules."""

import os

import msgspec

from domain.match.awaited import Progress
from domain.match.chain import GENESIS, event_salt, inner_digest, link
from domain.match.chance import SeededDealer
from domain.match.commands import Erase
from domain.match.events import EventOf, canonical, event_type
from domain.match.facts import PlayerErased
from projections.summary import Summary
from service import clock
from service.games.cache.history import damaged
from service.store.appends import APPEND, Append, Erasure, SideWrites, payload
from service.store.database import Database


async def erase_without_rules(database: Database, game: str, erasure: Erasure, actor: str) -> None:
    """Appends the event that the rules would. If another writer comes first, nothing is stored."""
    [row] = await database.rows("log/last_event", {"game": game})
    app, secret, seeds, version, body, head, previous, status, to_act, progress, summary = row
    dealer = SeededDealer(secret, seeds)
    # Only the rules can read which seed is current, but it is the one that gives the last event its hash.
    for seed in map(dealer.seed, range(version)):
        if link(previous or GENESIS, inner_digest(event_salt(seed, version), body.encode())) == head:
            break
    else:
        raise damaged()
    version += 1
    command, facts = Erase(erasure.seat), [PlayerErased(erasure.seat)]
    new = canonical(EventOf(version, event_type(command), None, actor, clock.now(), command, facts))
    append = Append(game, version, head, link(head, inner_digest(event_salt(seed, version), new)), new.decode())
    append.app, append.status, append.to_act = app, status, to_act
    append.progress = progress and msgspec.json.decode(progress, type=Progress)
    append.side_writes = SideWrites(erasure=erasure, summary=msgspec.convert(summary | {"version": version}, Summary))
    append.side_writes.tokens = {f"seat:{erasure.seat}": os.urandom(32)}  # the digest of no token
    async with database.connection() as connection:
        await connection.execute(APPEND, payload([append]))
