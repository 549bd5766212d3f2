"""Finding the results of a file that are already here.

A result is the same if its game, its date, and each player's score, place and win are, and it has the file's tags.
Players are compared as people, so the key that sends it, the order of rows, a renaming and a merge change nothing.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from service.club.results.drafts import Drafted
from service.files.times import NOON
from service.store.database import Connection, rows

_DAY = timedelta(days=1)


class Repeat(NamedTuple):
    game: str
    certain: bool  # if not, it differs in its tags or by some hours, and may be another game


class _Stored(NamedTuple):
    game: str
    tags: list[str]
    played_at: str | None
    dated_at: datetime
    voided: bool


async def find_repeats(connection: Connection, app: str, drafts: Sequence[Drafted], tz: str) -> list[Repeat | None]:
    """For each, its stored copy. A stored game answers for one, as a file may have two that are alike."""
    now, zone = datetime.now(UTC), ZoneInfo(tz)
    candidates = await _candidates(connection, app, drafts, now)

    def is_same(draft: Drafted, stored: _Stored) -> bool:
        return stored.played_at == draft.played_at and set(draft.shown.tags) <= set(stored.tags)

    def is_same_day(draft: Drafted, stored: _Stored) -> bool:
        """A date alone is read as noon, which is another moment if the file was last sent from another zone."""
        moment = draft.shown.played_at
        if moment is None or stored.played_at is None or moment.astimezone(zone).time() != NOON:
            return False
        apart = abs(datetime.fromisoformat(stored.played_at) - moment)
        return apart < _DAY / 2 and set(draft.shown.tags) <= set(stored.tags)

    def is_near(draft: Drafted, stored: _Stored) -> bool:
        return not stored.voided and abs(stored.dated_at - (draft.shown.played_at or now)) < _DAY

    repeats: list[Repeat | None] = [None] * len(drafts)
    # Those with more tags have fewer copies to choose from, so they choose first.
    order = sorted(range(len(drafts)), key=lambda number: -len(drafts[number].shown.tags))
    tests: list[Callable[[Drafted, _Stored], bool]] = [is_same, is_same_day, is_near]
    for fits in tests:
        for number in (each for each in order if repeats[each] is None):
            if copy := next((each for each in candidates[number] if fits(drafts[number], each)), None):
                candidates[number].remove(copy)
                repeats[number] = Repeat(copy.game, certain=fits is not is_near)
    return repeats


async def _candidates(
    connection: Connection, app: str, drafts: Sequence[Drafted], now: datetime
) -> list[list[_Stored]]:
    """For each, the stored results that came out alike. Drafts that are alike share one list."""
    ids = list({player.id for draft in drafts for player in draft.shown.players})
    people = {player_id: key for player_id, key in await rows(connection, "results/people", {"app": app, "ids": ids})}  # noqa: C416
    moments = [draft.shown.played_at or now for draft in drafts]
    wanted = {"people": list(people.values()), "dates": list({draft.played_at or "" for draft in drafts})}
    period = {"since": min(moments) - _DAY, "until": max(moments) + _DAY}
    stored = defaultdict(list)
    for *about, game, (entered, finished), seats in await rows(connection, "results/alike", wanted | period):
        stored[_identity(game, seats, entered["scores"], entered["places"], finished["winners"])].append(
            _Stored(*about)
        )
    found = []
    for draft in drafts:
        shown, entered = draft.shown, draft.entered
        seats = [people.get(player.id, "new") for player in shown.players]
        found.append(stored[_identity(shown.game, seats, entered.scores, entered.places, shown.winners)])
    return found


def _identity(
    game: str,
    people: Sequence[str | None],
    scores: Sequence[int],
    places: Sequence[int],
    winners: Sequence[int],
) -> Hashable:
    seats = (
        (person, scores[seat] if scores else None, places[seat] if places else None, seat in winners)
        for seat, person in enumerate(people)
    )
    return game, frozenset(seats)
