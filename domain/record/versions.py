"""Which format a record is written in: the oldest that can hold it, so that older programs read all that they can."""

from collections.abc import Iterable

import msgspec

from domain.match.commands import Setup
from domain.match.control import ControlCommand
from domain.match.events import Event, tag_of
from domain.match.facts import SHARED_FACTS, ResultEntered

FORMAT_VERSIONS = (1, 2, 3)
NEWEST_FORMAT = FORMAT_VERSIONS[-1]

# What formats 1 and 2 have. These lists are closed: whatever is added to the kernel makes a record the newest format.
# A command names its own `record_format`.
_SHARED_FACTS_1 = {
    *("shuffled", "drawn", "taken", "named", "rolled", "turn_began", "round_scored", "score_adjusted", "seat_left"),
    *("finished", "abandoned", "undone", "reseeded", "proposed", "voted", "proposal_closed", "paused", "resumed"),
    *("ruled", "token_replaced", "player_erased"),
}
_SHARED_FACTS_2 = {"waived", "time_called", "result_entered", "voided"}
_SETUP_FIELDS = {
    **dict.fromkeys(("type", "id", "game", "rules_version", "seats", "dealing", "options", "commitment"), 1),
    "card_set": 1,
    "bots": 1,
    "turn_s": 2,
    "package": 2,
}
_LATER_FACTS = frozenset(fact for fact in SHARED_FACTS if tag_of(fact) not in _SHARED_FACTS_1)


def oldest_format(event: Event) -> int:
    """The oldest format of record that can hold this event."""
    move, formats = event.move, [1]
    if isinstance(move, ControlCommand):
        formats.append(move.record_format)
    if isinstance(move, Setup):
        formats += [_SETUP_FIELDS.get(name, NEWEST_FORMAT) for name in msgspec.to_builtins(move)]
    for fact in event.facts:
        if type(fact) in _LATER_FACTS:
            is_plain = not isinstance(fact, ResultEntered) or fact == ResultEntered(fact.scores, fact.places)
            formats.append(2 if is_plain and tag_of(type(fact)) in _SHARED_FACTS_2 else NEWEST_FORMAT)
    return max(formats)


def format_version(events: Iterable[Event], *, signed: bool = False) -> int:
    """Undone events count, since a record holds them too."""
    return max([2 if signed else 1, *map(oldest_format, events)])
