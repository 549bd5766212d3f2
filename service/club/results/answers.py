"""The answer to whoever enters results."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from service.club.results.drafts import Drafted
from service.club.results.remarks import Remarks
from service.club.results.shapes import EnteredResults, Reading, StoredResult
from service.games.queries.copies import Outcome, with_same_outcome
from service.games.queries.known_players import KnownPlayers
from service.store.database import Database


class Stored(NamedTuple):
    """What became of a result. It is stored for a retry."""

    id: str
    created: bool
    like: str | None


def answer(
    reading: Reading, known: KnownPlayers, drafts: Sequence[Drafted], stored: Sequence[Stored], *, dry_run: bool
) -> EnteredResults:
    results = [draft.shown for draft in drafts]
    for result, (game_id, created, like) in zip(results, stored, strict=True):
        result.id, result.created, result.like = None if dry_run and created else game_id, created, like
    players = (player for each in results if each.created for player in each.players if player.id)
    new = {player.id: player.name for player in players if not known.is_stored(player.id)}
    return EnteredResults(
        id=None,
        ids=[result.id for result in results if result.id],
        added=sum(result.created for result in results),
        results=results,
        new_players=list(new.values()),
        tz=reading.tz,
        encoding=reading.encoding,
        ignored_columns=reading.ignored_columns,
        notes=[],
        dry_run=dry_run,
    )


async def mark_played(database: Database, app: str, results: Sequence[StoredResult], remarks: Remarks) -> list[str]:
    """Sets `like` on the new ones that came out as a game whose moves are here, and gives a note for each."""
    now = datetime.now(UTC)
    new = [(each, each.played_at or now) for each in results if each.created]
    if len(new) > 1:  # most of a long history was played on days that have no such game
        played = await database.rows("results/days_with_moves", {"app": app})
        days = {(kind, day + timedelta(days=step)) for kind, day in played for step in (-1, 0, 1)}
        new = [(each, at) for each, at in new if (each.game, at.astimezone(UTC).date()) in days]
    outcomes = [
        Outcome(None, each.game, [p.id for p in each.players], each.scores, each.winners, at) for each, at in new
    ]
    notes = []
    for index, game in sorted((await with_same_outcome(database, app, outcomes, results=False)).items()):
        result, _ = new[index]
        result.like = game
        notes.append(
            f"Game {game} is here with its moves, and has the same players and outcome"
            f"{f' as {remarks.rows_named([result.row])}' if result.row else ''}. "
            "If it is the same game, it would count twice."
        )
    return notes
