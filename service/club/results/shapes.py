from datetime import datetime
from hashlib import sha256
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct

from domain.match.commands import Place
from domain.match.exact_scores import Score
from domain.match.moves import SeatNumber
from domain.match.results import ResultView
from domain.match.views import Player
from domain.match.winning import Wins
from domain.record.format import Tags
from domain.strict_json import Malformed
from service.club.titles import Title
from service.files.numbers import DecimalMark
from service.files.options import FileOptions
from service.shapes import Body, Name

MAX_RESULTS = 25_000  # in one file
MAX_SEATS = 12 * MAX_RESULTS  # of all its results together
MAX_FILE_BYTES = 64 * 2**20
_Short = Annotated[str, Meta(max_length=64)]
Seats = Annotated[list[SeatNumber], Meta(max_length=100)]
TypedName = Annotated[str, Meta(min_length=1, max_length=256, pattern=r"\S")]  # it may be `name [id]`


class PlayerWithId(Body):
    id: Name
    name: Name


class NewResult(Body):
    """A bare name means the app's one player of that name, in any letter case, or else a new player. Null is a guest.

    `game` is an installed game or one of the app's titles. `scores` and `places` (from 1) are in the order of
    `players`, and `winners` are seats or names. Without `winners`, first place or else the best score wins.
    `played_at` is a date or a time. `sides` are the seats that played as partners, and `unfinished` those who did not
    finish. A title's scores may have fractions, and be null. A `bye` has one player and no outcome.
    """

    game: Annotated[str, Meta(max_length=100)]
    players: Annotated[list[TypedName | PlayerWithId | None], Meta(max_length=100)]
    scores: Annotated[list[Score], Meta(max_length=100)] | None = None
    winners: Annotated[list[SeatNumber | TypedName], Meta(max_length=100)] | None = None
    places: Annotated[list[Place | None], Meta(max_length=100)] | None = None
    played_at: _Short | None = None
    tags: Tags = []
    card_set: _Short | None = None
    sides: Annotated[list[Seats], Meta(max_length=100)] = []
    unfinished: Seats = []
    bye: bool = False


class ResultsQuery(FileOptions):
    """`game`, `played_at` and `card_set` are for results that do not say them. `tags` are added to each."""

    game: _Short | None = None
    played_at: _Short | None = None
    tags: Annotated[str, Meta(max_length=2000)] | None = None
    dry_run: bool = False
    card_set: _Short | None = None
    columns: Annotated[
        Annotated[str, Meta(max_length=8000)] | None,
        Meta(description="Which column holds what, as in `player:Racer,place:Finish,table:Circuit`."),
    ] = None
    ignore: Annotated[
        Annotated[str, Meta(max_length=8000)] | None, Meta(description="The columns to leave out, with commas.")
    ] = None
    new_titles: Annotated[bool, Meta(description="Make a title of each game that is not known.")] = False
    wins: Annotated[Wins | None, Meta(description="How a new title is won, where the file does not tell.")] = None
    skip_faulty: Annotated[bool, Meta(description="Store the good results, and list the others in `faulty`.")] = False
    decimal: Annotated[DecimalMark | None, Meta(description="The decimal mark, for a score such as 1,234.")] = None


class Source(NamedTuple):
    """A play's id in the app that exported it. Only a digest is kept, as the id may lead to a person."""

    app: str
    digest: bytes


def source(app: str, play_id: str) -> Source:
    return Source(app, sha256(f"{app}:{play_id}".encode()).digest()[:16])


def check_count(results: int, seats: int) -> None:
    if results > MAX_RESULTS or seats > MAX_SEATS:
        most = f"{MAX_RESULTS:,} results, with {MAX_SEATS:,} players in all"
        raise Malformed("too_many_rows", f"A file may hold at most {most}. Send it in parts.")


class Written(Struct):
    """One result as it was written down, with `played_at` as the log writes it."""

    result: NewResult
    rows: list[int] = []  # in a file, the row of each seat
    order: int = 0  # among the results of the same time, such as its round
    sources: list[Source] = []
    wins: Wins | None = None  # if it is not won as its title is
    if_at_odds: tuple[str, str] | None = None  # what to say if its columns disagree, and a hint for a program


class Reading(Struct):
    results: list[Written]
    tz: str
    encoding: str | None = None
    ignored_columns: list[str] = []


class Fault(Struct):
    """A result that `skip_faulty` left out. `row` has the fault, and `rows` are all of the result's."""

    row: int
    rows: list[int]
    code: str
    detail: str


class StoredResult(Struct):
    """`created` is false if it was already here. A dry run gives no `id` to a new one.

    `like` is a stored result that differs from a new one only in its tags, by less than a day, or in a score.
    It may also be a game with moves that came out alike.
    In an export, `row` counts the plays. `scores` are whole numbers, and `result` has the exact ones.
    """

    id: str | None
    created: bool
    row: int | None
    game: str
    players: list[Player]
    scores: list[int] | None
    places: list[int] | None
    winners: list[int]
    played_at: datetime | None
    tags: list[str]
    like: str | None = None
    result: ResultView | None = None


class EnteredResults(Struct):
    """`id` is there for a single result. `ids` and `results` are in the file's order, with those already here.

    `notes` say what was skipped or assumed, and `new_players` which names were not known.
    """

    id: str | None
    ids: list[str]
    added: int
    results: list[StoredResult]
    new_players: list[str]
    tz: str
    encoding: str | None
    ignored_columns: list[str]
    notes: list[str]
    dry_run: bool
    faulty: list[Fault] = []
    new_titles: list[Title] = []
