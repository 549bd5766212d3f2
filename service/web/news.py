"""What has lately happened that a player must not miss: a round's end, a vote's outcome, the referee's decisions."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from domain.match import facts
from domain.match.narration import listed, motion_in_words, with_score
from domain.match.views import View
from service.access.callers import Caller
from service.games.queries.events import EventView

LOOK_BACK = 60  # events
ONLOOKERS_LOOK_BACK = 8  # for those who make no moves, and so have none to count from
MAX_ITEMS = 2

_DECISIONS = (
    facts.ProposalClosed,
    facts.Undone,
    facts.ScoreAdjusted,
    facts.Ruled,
    facts.SeatLeft,
    facts.Waived,
    facts.TimeCalled,
    facts.Voided,
)


class NewsItem(Struct):
    version: int
    text: str
    reason: str | None = None


def since_own_move(events: Sequence[EventView], caller: Caller) -> Sequence[EventView]:
    """From this caller's last move on, that one included."""
    own = [index for index, event in enumerate(events) if event.type == "move" and event.actor == caller.actor]
    return events[own[-1] :] if own else events[-ONLOOKERS_LOOK_BACK:]


def news(events: Sequence[EventView], caller: Caller, view: View) -> list[NewsItem]:
    """`events` are the latest ones. The caller's own decisions are left out: a notice has told of those."""
    items, names = [], [player.name for player in view.players]
    proposed = {fact.proposal: fact for event in events for fact in event.facts if isinstance(fact, facts.Proposed)}
    for event in since_own_move(events, caller):
        if event.undone or event.replays:
            continue
        for fact in event.facts:
            if isinstance(fact, facts.RoundScored) and view.status == "playing":
                items.append(NewsItem(event.version, _round_summary(fact, names, view)))
        if event.actor != caller.actor and any(isinstance(fact, _DECISIONS) for fact in event.facts):
            items.append(NewsItem(event.version, _failed(event, proposed, names) or event.sentence, event.reason))
    return items[-MAX_ITEMS:]


def _failed(event: EventView, proposed: Mapping[int, facts.Proposed], names: Sequence[str]) -> str | None:
    """What became of a proposal that this event ends with nothing done. The log calls it only by its number."""
    closed = next((fact for fact in event.facts if isinstance(fact, facts.ProposalClosed)), None)
    if closed is None or closed.proposal not in proposed or closed.outcome == "accepted":
        return None
    proposal = proposed[closed.proposal]
    what = f"the proposal of {motion_in_words(proposal.motion, names)}"
    if closed.outcome == "lapsed":
        return f"Play went on, so {what} lapsed." if event.type == "move" else None
    who = "The referee" if event.seat is None else names[event.seat]
    return f"{who} {'withdrew' if event.seat == proposal.seat else 'rejected'} {what}."


def _round_summary(scored: facts.RoundScored, names: Sequence[str], view: View) -> str:
    def each(scores: Sequence[int]) -> str:
        return listed(list(map(with_score, names, scores)))

    totals = "" if list(scored.scores) == view.scores else f" In all: {each(view.scores)}."
    return f"Round {scored.round} is over: {each(scored.scores)}.{totals}"
