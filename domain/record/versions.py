"""Which format a record is written in: the oldest that can hold it, so that older programs read all that they can."""

from collections.abc import Iterable

import msgspec

from domain.match.commands import Setup
from domain.match.control import ControlCommand
from domain.match.events import Event, tag_of
from domain.match.facts import SHARED_FACTS

FORMAT_VERSIONS = (1, 2)

# What format 1 has. These lists are closed: whatever is added to the kernel makes a record format 2.
# A command names its own `record_format`.
_SHARED_FACTS_1 = {
    *("shuffled", "drawn", "taken", "named", "rolled", "turn_began", "round_scored", "score_adjusted", "seat_left"),
    *("finished", "abandoned", "undone", "reseeded", "proposed", "voted", "proposal_closed", "paused", "resumed"),
    *("ruled", "token_replaced", "player_erased"),
}
_SETUP_FIELDS_1 = {
    "type",
    "id",
    "game",
    "rules_version",
    "seats",
    "dealing",
    "options",
    "commitment",
    "card_set",
    "bots",
}
_LATER_FACTS = frozenset(fact for fact in SHARED_FACTS if tag_of(fact) not in _SHARED_FACTS_1)


def needs_format_2(event: Event) -> bool:
    if isinstance(event.move, Setup) and msgspec.to_builtins(event.move).keys() - _SETUP_FIELDS_1:
        return True
    if isinstance(event.move, ControlCommand) and event.move.record_format > 1:
        return True
    return not _LATER_FACTS.isdisjoint(map(type, event.facts))


def format_version(events: Iterable[Event], *, signed: bool = False) -> int:
    """Undone events count, since a record holds them too."""
    return 2 if signed or any(map(needs_format_2, events)) else 1
