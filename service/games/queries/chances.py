"""How a disputed command would move each seat's chance of winning. It rests on every seat's hidden cards."""

from msgspec import Struct

from domain.match.match import Match
from domain.match.review.chances import source_note, win_chances
from domain.match.viewer import Viewer
from service.access.callers import Caller
from service.games.visibility import is_look, log_look, table_has_secrets
from service.store.database import Database

_DIGITS = 6


class WinChances(Struct):
    """By seat, from 0 to 1. Show `note` with them. `after` is null if the dry run stopped at a hidden card."""

    before: list[float]
    after: list[float] | None
    note: str
    looked: bool  # asking was logged as a look at every seat's hidden cards


async def log_look_at_chances(database: Database, caller: Caller, match: Match) -> bool:
    """Await this before showing a chance."""
    looked = is_look(caller, match, Viewer(0, match.over)) and table_has_secrets(match)
    if looked:
        await log_look(database, caller, match, range(match.rules.seats))
    return looked


async def weigh_dispute(database: Database, caller: Caller, before: Match, after: Match | None) -> WinChances:
    """For a referee alone."""
    looked = await log_look_at_chances(database, caller, before)
    return WinChances(_chances(before), _chances(after) if after else None, source_note(before.rules), looked)


def _chances(match: Match) -> list[float]:
    return [round(each, _DIGITS) for each in win_chances(match.rules, match.state)]
