"""When a seat may claim that another has run out of time."""

from domain.match.match import Match
from domain.match.procedure import check_not_over, check_seat, check_seated
from domain.match.views import to_act
from domain.refusal import Refusal


def check_overdue(match: Match, claimant: int, target: int, at: str) -> None:
    check_seat(match, target)
    check_not_over(match)
    check_seated(match, claimant)
    if why := _why_not_overdue(match, claimant, target, at):
        raise Refusal("not_overdue", why)


def _why_not_overdue(match: Match, claimant: int, target: int, at: str) -> str | None:
    bots, deadline, awaited = match.rules.setup.bots, match.deadline, to_act(match)
    if match.rules.setup.turn_s is None:
        return "This game has no clock. The referee can make an absent seat forfeit."
    if deadline is None:
        return "The game is paused, so its clock stands still."
    if target not in awaited:
        return f"The game is not waiting for seat {target}."
    if bots and bots[target]:
        return f"Seat {target} is a bot, and a bot is never late."
    if claimant in awaited:
        return f"The game is waiting for seat {claimant} too, so that seat cannot claim."
    if at <= deadline:
        return f"Seat {target} has until {deadline}."
    return None
