"""A very long simulated game as several commits, since one would hold the append lock past every timeout."""

import msgspec

from service.store.appends import Append, SideWrites

EVENTS_PER_PART = 10_000


def in_parts(whole: Append, size: int = EVENTS_PER_PART) -> list[Append]:
    """For a new game that is not yet encoded. Store the parts in order, each in a commit of its own.

    The summary comes with the last part, so no list or statistic shows a game that is only partly stored.
    """
    rest = whole.side_writes
    assert isinstance(rest, SideWrites)
    assert whole.version == 1
    events, parts = rest.events, [whole]
    summary, snapshot = rest.summary, rest.snapshot
    rest.events, rest.summary, rest.snapshot = events[: size - 1], None, None
    for start in range(size - 1, len(events), size):
        event_hash, body, status, to_act, progress = events[start]
        previous = events[start - 1][0]
        rest = SideWrites(events=events[start + 1 : start + size])
        head = Append(whole.game, start + 2, previous, event_hash, body, None, None, whole.app, status, to_act, rest)
        head.progress = progress
        parts.append(head)
    rest.summary, rest.snapshot = summary, snapshot
    for part in parts:
        part.side_writes = msgspec.Raw(msgspec.json.encode(part.side_writes))
    return parts
