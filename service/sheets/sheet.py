from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from msgspec import Struct, field

from domain.message import message
from service.games.commands.creation import NewGame
from service.games.commands.moves import MoveBody
from service.problems import EXPLAINED, as_problem, in_row


class Result(Struct):
    """The result as it was written on the paper, to be checked against the moves."""

    scores: list[int] | None = None
    winners: list[int] | None = None

    def __post_init__(self) -> None:
        if self.scores is None and self.winners is None:
            raise ValueError("`expect` needs `scores` or `winners`")


class Report(Struct):
    """How the file was read, so that nothing in it is dropped or guessed in silence."""

    ignored_columns: list[str] = []
    ignored_rows: list[int] = []
    encoding: str | None = None
    tz: str | None = None
    notes: list[str] = []


class Sheet(Struct):
    game: NewGame
    moves: list[tuple[int, MoveBody[Any]]]  # each with its row
    result: tuple[int, Result] | None = None
    report: Report = field(default_factory=Report)
    date: datetime | None = None  # for the whole sheet; its moves may have times of their own

    def ended_at(self) -> datetime | None:
        """The last time that the sheet gives."""
        return next((body.played_at for _, body in reversed(self.moves) if body.played_at), self.date)


@contextmanager
def at_row(row: int | None) -> Iterator[None]:
    try:
        yield
    except EXPLAINED as error:
        if row is None:
            raise
        problem = as_problem(error, row=row)
        problem.message = in_row(row, problem.message)
        if problem.extra.get("waivable"):
            said = "{cause} If the play stood at the table, give the reason as its `waiver`."
            problem.message = message(said, cause=problem.message)
        raise problem from None
