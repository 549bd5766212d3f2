"""A play as an app that logs board games keeps it, and the result that it stands for."""

from collections.abc import Sequence

from msgspec import Struct

from domain import strict_json
from domain.match.winning import Wins
from service.club.results import cells
from service.club.results.games_named import GamesNamed
from service.club.results.remarks import Remarks
from service.club.results.shapes import NewResult, Reading, ResultsQuery, Source, Written, check_count
from service.files.numbers import NumberReader
from service.files.times import TimeReader
from service.problems import bad_field


class PlayedSeat(Struct):
    name: str | None  # None for a guest
    score: str
    won: bool
    rank: int = 0  # none
    team: str | None = None


class Play(Struct):
    sources: list[Source]  # its id in the app that it comes from, and then in any other
    game: str
    date: str
    seats: list[PlayedSeat]
    order: int  # among the plays of the same time
    wins: Wins | None = None  # its game's, if the app tells it
    own_wins: Wins | None = None  # if this play was scored in another way
    left_out: str | None = None  # why
    fault: str | None = None
    times: int = 1  # that it was played, with one outcome kept


def read_plays(
    plays: Sequence[Play], query: ResultsQuery, games: GamesNamed, remarks: Remarks, *, from_calculator: bool
) -> Reading:
    check_count(len(plays), sum(len(play.seats) for play in plays))
    for option in ("columns", "ignore"):
        if getattr(query, option):
            raise bad_field(option, "it is for a table, and this file is an export")
    remarks.labels = {row: f"{play.game[:60]}, {play.date[:10]}" for row, play in enumerate(plays, 1)}
    reader, results, seen = _Plays(plays, query, games, remarks, from_calculator), [], set()
    for row, play in enumerate(plays, 1):
        if play.sources and play.sources[0] in seen:
            play.left_out = "the file has the same play twice"
        seen.update(play.sources[:1])
        if why := play.left_out or (not (play.seats or play.fault) and "it has no players"):
            remarks.note(f"Left out, as {why}.", row)
            continue
        with remarks.one_result([row]):
            results += [written] if (written := reader.read(row, play)) else []
    return Reading(results, str(reader.times.zone))


class _Plays:
    def __init__(
        self, plays: Sequence[Play], query: ResultsQuery, games: GamesNamed, remarks: Remarks, from_calculator: bool
    ) -> None:
        self._query, self._games, self._remarks, self._from_calculator = query, games, remarks, from_calculator
        self.times = TimeReader(query.tz, query.date_order)
        self._numbers = NumberReader(query.decimal, (seat.score for play in plays for seat in play.seats))

    def read(self, row: int, play: Play) -> Written | None:
        if play.fault:
            raise strict_json.Malformed("invalid_row", play.fault)
        if not (date := play.date or self._query.played_at):
            raise bad_field("date", "the play has none. `?played_at=` gives one")
        game, seats = self._games.read(play.game, play.wins), play.seats
        winners = [at for at, seat in enumerate(seats) if seat.won]
        scores = [self._score(seat.score, whole=not game.is_title) for seat in seats]
        is_ranked = any(seat.rank > 0 for seat in seats) and not game.together
        places = [seat.rank if seat.rank > 0 else None for seat in seats] if is_ranked else None
        wins, sides = play.own_wins if game.is_title else None, cells.sides_of([seat.team for seat in seats])
        together = wins == "together" if wins else game.together
        if together and game.is_title and 0 < len(winners) < len(seats):
            self._remarks.note("Only some of the players won, so it is not stored as a win or loss together.", row)
            wins, together = "high", False
        if sides and any(len({seats[at].won for at in side}) > 1 for side in sides):
            self._remarks.note("Only some of a team won, so the teams were not read.", row)
            sides = []
        if together:
            places, sides = None, []
        elif places and winners and winners != [at for at, place in enumerate(places) if place == _best(places)]:
            self._remarks.note("The ranks do not agree with the winners, so they were not read.", row)
            places = None
        is_unmarked = not winners and not together and len(seats) > 1
        if is_unmarked and not places and (None in scores or len(set(scores)) == 1):
            self._remarks.note("Left out, as it has no winner, and no scores that tell one.", row)
            return None
        if is_unmarked:
            decider = "place" if places else "score"
            self._remarks.note(f"Nobody is marked as the winner, so the {decider} decides.", row)
        if play.times > 1:
            self._remarks.note("Logged as several plays with one outcome, and stored as one.", row)
        fields = {
            "game": game.name,
            "players": [seat.name for seat in seats],
            "scores": scores if any(score is not None for score in scores) else None,
            "places": places,
            "winners": None if is_unmarked else winners,
            "sides": sides,
            "played_at": cells.read_played_at(self.times, date, "date"),
            "tags": cells.read_tags(self._query.tags),
            "card_set": self._query.card_set if game.takes_card_set else None,
        }
        result = strict_json.convert(fields, NewResult)
        return Written(result, [row] * len(seats), order=play.order, sources=play.sources, wins=wins)

    def _score(self, text: str, *, whole: bool) -> float | None:
        if not text.strip():
            return None
        return self._numbers.read(text, "score", whole=whole, from_calculator=self._from_calculator)


def _best(places: Sequence[int | None]) -> int:
    return min(place for place in places if place is not None)
