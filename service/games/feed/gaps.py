"""Cursors from a history that a failover or a restore has lost. See `sql/migrations/0018_failover.sql`."""

from service.problems import Problem
from service.store.database import Database


class CursorLost(Problem):
    """The log has nothing between `resume_after` and the cursor: what the reader was given from there is gone."""

    def __init__(self, resume_after: str) -> None:
        detail = (
            "A failover or a restore lost the last events that this cursor was given. "
            "Read the games again, and go on from `resume_after`."
        )
        super().__init__(410, "cursor_lost", detail, resume_after=resume_after)
        self.resume_after = resume_after


async def check_cursor(database: Database, position: int) -> bool:
    """Raises `CursorLost`. False if the position is past the end of the log, and of no history that it lost."""
    [(last_kept, reached)] = await database.rows("feed/find_cursor", {"after": position})
    if last_kept is None and not reached:
        await database.rows("log/take_append_lock")  # which notes the gap, if nothing has been written since
        [(last_kept, reached)] = await database.rows("feed/find_cursor", {"after": position})
    if last_kept is not None:
        raise CursorLost(str(last_kept))
    return bool(reached)
