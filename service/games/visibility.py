"""Whose hidden cards a caller sees, and the log of a referee's looks at them."""

from collections.abc import Iterable

from domain.match.match import Match
from domain.match.viewer import Viewer
from domain.match.views import to_act
from service.access.callers import Caller
from service.problems import forbidden
from service.store.database import Database


def visible_seat(caller: Caller, match: Match, asked: int | None) -> int | None:
    if asked is None or asked == caller.seat:
        return caller.seat
    if not caller.is_referee:
        raise forbidden("Only the referee may look from another seat.")
    match.check_seat(asked)
    return asked


def keeps_score(caller: Caller, match: Match) -> bool:
    return caller.is_referee and match.rules.setup.dealing == "table"


def table_viewer(caller: Caller, match: Match, asked: int | None, *, over: bool) -> Viewer:
    """`over` says whether the game is over now; `match` may be an earlier version of it."""
    seat = visible_seat(caller, match, asked)
    if seat is None and keeps_score(caller, match):
        seat = next(iter(to_act(match)), None)
    return Viewer(seat, over)


def is_look(caller: Caller, match: Match, viewer: Viewer) -> bool:
    """An app's key is not logged: its backend holds every seat's token anyway."""
    hidden = match.rules.hidden_cards and not viewer.everything
    return hidden and viewer.seat is not None and caller.role in ("admin", "referee")


def table_has_secrets(match: Match) -> bool:
    """A real table that reports every hidden card as `?` has told the server none."""
    rules, state = match.rules, match.state
    return rules.setup.dealing == "server" or any(rules.pile_has_secrets(state, pile) for pile in state.piles)


async def log_look(database: Database, caller: Caller, match: Match, seats: Iterable[int | None]) -> None:
    """Await this before showing anything."""
    look = {"game": match.rules.setup.id, "version": match.version, "actor": caller.actor}
    if not await database.rows("games/add_look", look | {"seats": [seat for seat in seats if seat is not None]}):
        await database.confirm()  # it was there already, perhaps from a try that the standby never got


async def log_table_look(
    database: Database, caller: Caller, match: Match, seats: Iterable[int | None], *, over: bool
) -> None:
    """Log it if showing these seats' part of the table, or trying their moves, can tell the caller a secret."""
    shown = [seat for seat in seats if seat is not None]
    if shown and is_look(caller, match, Viewer(shown[0], over)) and table_has_secrets(match):
        await log_look(database, caller, match, shown)
