"""Finding the results of a file that are already here, and those that are here but have changed since.

A result is the same if its game, its date, and each player's score, place and win are, and it has the file's tags.
Players are compared as people, so the key that sends it, the order of rows, a renaming and a merge change nothing.
A play of an export is known by its id there.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, Literal, NamedTuple
from zoneinfo import ZoneInfo

from msgspec import Struct

from domain.match.exact_scores import Score, from_texts
from service.club.results.drafts import Drafted
from service.files.times import NOON
from service.store.database import Connection, rows

_DAY = timedelta(days=1)
_MAX_COMPARED = 200  # stored games of the same players on one day, for a changed one


class Repeat(NamedTuple):
    """A `near` one differs in its tags or by some hours, and a `changed` one in its outcome."""

    game: str
    kind: Literal["same", "near", "changed"]
    by_source: bool = False  # then it is the same play for certain
    seats: Sequence[int] = ()  # of a changed one: the file's seat for each stored seat; empty if they cannot be matched
    scores: Sequence[Score] = ()  # of a changed one, as they are stored


class _Stored(Struct, eq=False):
    game: str
    tags: list[str]
    played_at: str | None
    dated_at: datetime
    voided: bool
    kind: str
    people: list[str | None]
    exported_by: list[str]
    scores: Sequence[Score]  # as they stand
    outcomes: tuple[list[Hashable], ...]  # of each seat: as entered and, where that is stored, as it stands
    was_closed: bool  # a table game that ended with its result, which no file has brought
    taken: bool = False


async def find_repeats(connection: Connection, app: str, drafts: Sequence[Drafted], tz: str) -> list[Repeat | None]:
    """For each, its stored copy. A stored game answers for one, as a file may have two that are alike."""
    if not drafts:
        return []
    now = datetime.now(UTC)
    ids = list({player.id for draft in drafts for player in draft.shown.players if player.id})
    people: dict[str | None, str] = dict(await rows(connection, "results/people", {"app": app, "ids": ids}))
    digests = [each.digest for draft in drafts for each in draft.written.sources]
    sourced: dict[bytes, str] = dict(await rows(connection, "results/sourced", {"app": app, "digests": digests}))
    moments = [draft.shown.played_at or now for draft in drafts]
    wanted = {
        "app": app,
        "kinds": list({draft.shown.game for draft in drafts}),
        "since": min(moments) - _DAY,
        "until": max(moments) + _DAY,
        "undated": any(draft.shown.played_at is None for draft in drafts),
        "games": list(sourced.values()),
    }
    stored = [_stored(*row) for row in await rows(connection, "results/alike", wanted)]
    seated = [[player.id and people.get(player.id, "new") for player in draft.shown.players] for draft in drafts]
    return _Matching(drafts, seated, stored, now, ZoneInfo(tz)).repeats(sourced)


class _Matching:
    def __init__(
        self,
        drafts: Sequence[Drafted],
        people: list[list[str | None]],
        stored: list[_Stored],
        now: datetime,
        zone: ZoneInfo,
    ) -> None:
        self._drafts, self._people, self._stored, self._now, self._zone = drafts, people, stored, now, zone
        self._outcomes = [_outcomes_of(draft) for draft in drafts]
        self._found: list[Repeat | None] = [None] * len(drafts)

    def repeats(self, sourced: dict[bytes, str]) -> list[Repeat | None]:
        self._match_sources(sourced)
        alike: dict[Hashable, list[_Stored]] = defaultdict(list)
        same_players: dict[Hashable, list[_Stored]] = defaultdict(list)
        for each in self._stored:
            day = each.dated_at.toordinal() if each.played_at else None
            same_players[each.kind, _bag(each.people), day].append(each)
            for form, outcome in enumerate(each.outcomes):
                for filed in {day, each.dated_at.toordinal()}:
                    alike[each.kind, form, _bag(zip(each.people, outcome, strict=True)), filed].append(each)
        # Those with more tags have fewer copies to choose from, so they choose first.
        order = sorted(range(len(self._drafts)), key=lambda number: -len(self._drafts[number].shown.tags))
        tests: list[Callable[[Drafted, _Stored], bool]] = [_is_same, self._is_same_day, self._is_near]
        for fits in tests if alike else ():
            for number in (each for each in order if self._found[each] is None):
                draft, people = self._drafts[number], self._people[number]
                bags = [_bag(zip(people, outcome, strict=True)) for outcome in self._outcomes[number]]
                keys = [
                    (draft.shown.game, form, bag, day) for form, bag in enumerate(bags) for day in self._days(draft)
                ]
                copies = (each for key in keys for each in alike.get(key, ()) if _is_free(draft, each))
                if copy := next((each for each in copies if fits(draft, each)), None):
                    self._take(number, copy, Repeat(copy.game, "near" if fits is tests[-1] else "same"))
        is_sent_again = any(repeat and repeat.kind == "same" for repeat in self._found)
        for number in (each for each in order if self._found[each] is None and same_players):
            self._match_changed(number, same_players, is_sent_again)
        return self._found

    def _take(self, number: int, stored: _Stored, repeat: Repeat) -> None:
        self._found[number], stored.taken = repeat, True

    def _days(self, draft: Drafted) -> list[int | None]:
        day = (draft.shown.played_at or self._now).toordinal()
        return [day, day - 1, day + 1, *([] if draft.shown.played_at else [None])]

    def _match_sources(self, sourced: dict[bytes, str]) -> None:
        """A player may have been renamed in the app or erased here, so seats are compared in their order too."""
        by_id = {each.game: each for each in self._stored}
        for number, draft in enumerate(self._drafts):
            games = [sourced[each.digest] for each in draft.written.sources if each.digest in sourced]
            if games and (stored := by_id.get(games[0])):
                people, outcomes = self._people[number], self._outcomes[number]
                seats = _seats_of(stored.people, people)
                order = seats or range(len(people))
                ordered = ([outcome[seat] for seat in order] for outcome in outcomes)
                is_same = stored.voided or any(ours == its for ours, its in zip(ordered, stored.outcomes, strict=False))
                self._take(
                    number, stored, Repeat(stored.game, "same" if is_same else "changed", True, seats, stored.scores)
                )

    def _match_changed(self, number: int, same_players: dict[Hashable, list[_Stored]], is_sent_again: bool) -> None:
        """One score differs. In a file that is plainly sent again, any game that it no longer has will do."""
        draft, people = self._drafts[number], self._people[number]
        scores = draft.shown.result.exact_scores if draft.shown.result else []
        found = []
        for day in self._days(draft):
            for each in same_players.get((draft.shown.game, _bag(people), day), [])[:_MAX_COMPARED]:
                is_then = _is_same(draft, each) or self._is_same_day(draft, each)
                if is_then and _is_free(draft, each) and not each.voided:
                    seats = _seats_of(each.people, people)
                    pairs = zip(each.scores, seats, strict=False) if scores else ()
                    kept = sum(score == scores[seat] for score, seat in pairs)
                    if is_sent_again or (kept and kept >= len(people) - 1 and self._is_near(draft, each)):
                        found.append((kept, each, seats))
        if found:
            _, stored, seats = max(found, key=lambda each: each[0])
            self._take(number, stored, Repeat(stored.game, "changed", False, seats, stored.scores))

    def _is_same_day(self, draft: Drafted, stored: _Stored) -> bool:
        """A date alone is read as noon, which is another moment if the file was last sent from another zone."""
        moment = draft.shown.played_at
        if moment is None or stored.played_at is None or moment.astimezone(self._zone).time() != NOON:
            return False
        apart = abs(datetime.fromisoformat(stored.played_at) - moment)
        return apart < _DAY / 2 and _may_be_from(draft, stored)

    def _is_near(self, draft: Drafted, stored: _Stored) -> bool:
        return not stored.voided and abs(stored.dated_at - (draft.shown.played_at or self._now)) < _DAY


def _is_same(draft: Drafted, stored: _Stored) -> bool:
    return stored.played_at == draft.written.result.played_at and _may_be_from(draft, stored)


def _may_be_from(draft: Drafted, stored: _Stored) -> bool:
    return not stored.was_closed and set(draft.shown.tags) <= set(stored.tags)


def _is_free(draft: Drafted, stored: _Stored) -> bool:
    """Two plays with different ids in one app are two games, however alike."""
    return not stored.taken and not any(each.app in stored.exported_by for each in draft.written.sources[:1])


def _stored(
    game: str,
    tags: list[str],
    played_at: str | None,
    dated_at: datetime,
    voided: bool,
    kind: str,
    people: list[str | None],
    exported_by: list[str],
    facts: list[dict[str, Any]] | None,
    result: dict[str, Any] | None,
    winners: list[int],
) -> _Stored:
    entered, finished = facts or ({"scores": [], "places": []}, {"winners": winners})
    scores: Sequence[Score] = from_texts(entered.get("exact_scores", ())) or entered["scores"]
    outcomes = [_by_seat(len(people), scores, entered["places"], finished["winners"], entered.get("unfinished", ()))]
    if result:
        scores = result["exact_scores"]
        outcomes.append(_by_seat(len(people), scores, result["places"], winners, result["unfinished"]))
    dated_at = dated_at.astimezone(UTC)
    return _Stored(
        game, tags, played_at, dated_at, voided, kind, people, exported_by, scores, tuple(outcomes), not facts
    )


def _outcomes_of(draft: Drafted) -> list[list[Hashable]]:
    shown, result = draft.shown, draft.shown.result
    assert result is not None
    forms = (draft.entered.places, result.places)
    return [_by_seat(len(shown.players), result.exact_scores, each, shown.winners, result.unfinished) for each in forms]


def _by_seat(
    seats: int, scores: Sequence[Score], places: Sequence[int], winners: Sequence[int], unfinished: Sequence[int]
) -> list[Hashable]:
    return [
        (scores[seat] if scores else None, places[seat] if places else None, seat in winners, seat in unfinished)
        for seat in range(seats)
    ]


def _bag(items: Any) -> Hashable:
    """In any order. Guests can be alike, so it counts them."""
    return frozenset(Counter(items).items())


def _seats_of(stored: Sequence[str | None], ours: Sequence[str | None]) -> list[int]:
    """Our seat for each stored one, with guests in their order. Empty if the people differ."""
    if _bag(stored) != _bag(ours):
        return []
    guests = (seat for seat, person in enumerate(ours) if person is None)
    return [next(guests) if person is None else ours.index(person) for person in stored]
