from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from msgspec import Struct

from service.games.commands.creation import NewGame
from service.games.commands.moves import MoveBody
from service.problems import EXPLAINED, as_problem


class Result(Struct):
    """The result as it was written on the paper, to be checked against the moves."""

    scores: list[int] | None = None
    winners: list[int] | None = None

    def __post_init__(self) -> None:
        if self.scores is None and self.winners is None:
            raise ValueError("`expect` needs `scores` or `winners`")


class Sheet(Struct):
    game: NewGame
    moves: list[tuple[int, MoveBody[Any]]]  # each with its row
    result: tuple[int, Result] | None = None
    ignored_columns: list[str] = []


@contextmanager
def at_row(row: int) -> Iterator[None]:
    try:
        yield
    except EXPLAINED as error:
        problem = as_problem(error, row=row)
        problem.detail = f"Row {row}: {problem.detail}"
        raise problem from None
