"""Finding the results of a file that are already here.

A result is the same if its game, its date, and each player's score, place and win are, and it has the file's tags.
Players are compared as people, so the key that sends it, the order of rows, a renaming and a merge change nothing.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence

from service.club.results.drafts import Drafted
from service.store.database import Connection, rows


async def find_repeats(connection: Connection, app: str, drafts: Sequence[Drafted]) -> list[str | None]:
    """For each, the id of its stored copy. A stored game answers for one, as a file may have two that are alike."""
    ids = list({player.id for draft in drafts for player in draft.shown.players})
    people = {player_id: key for player_id, key in await rows(connection, "results/people", {"app": app, "ids": ids})}  # noqa: C416
    wanted = {"people": list(people.values()), "dates": list({draft.played_at or "" for draft in drafts})}
    stored = defaultdict(list)
    for game_id, game, tags, played_at, (entered, finished), seats in await rows(connection, "results/alike", wanted):
        identity = _identity(game, played_at, seats, entered["scores"], entered["places"], finished["winners"])
        stored[identity].append((game_id, set(tags)))
    repeats: list[str | None] = [None] * len(drafts)
    # Those with more tags have fewer copies to choose from, so they choose first.
    for number, draft in sorted(enumerate(drafts), key=lambda each: -len(each[1].shown.tags)):
        shown, entered = draft.shown, draft.entered
        seats = [people.get(player.id, "new") for player in shown.players]
        alike = stored[_identity(shown.game, draft.played_at, seats, entered.scores, entered.places, shown.winners)]
        if copy := next((each for each in alike if each[1].issuperset(shown.tags)), None):
            alike.remove(copy)
            repeats[number] = copy[0]
    return repeats


def _identity(
    game: str,
    played_at: str | None,
    people: Sequence[str | None],
    scores: Sequence[int],
    places: Sequence[int],
    winners: Sequence[int],
) -> Hashable:
    seats = (
        (person, scores[seat] if scores else None, places[seat] if places else None, seat in winners)
        for seat, person in enumerate(people)
    )
    return game, played_at, frozenset(seats)
