"""What the sender of a file is told: each thing that was skipped or assumed, and each result that has a fault."""

from collections.abc import Iterator
from contextlib import contextmanager

from domain.message import Message, message
from service.club.results.shapes import Fault
from service.problems import EXPLAINED, Problem, as_problem, in_row

MAX_LISTED = 20  # in one note


class Remarks:
    """A row's number stands for its place in the file. In an export it counts plays, which `labels` describe."""

    def __init__(self, skip_faulty: bool, *, asks_which: bool = False) -> None:
        """With `asks_which`, a name that fits several players stops the reading even so, for the sender to choose."""
        self._skip_faulty, self._asks_which = skip_faulty, asks_which
        self._notes: dict[str, list[int]] = {}
        self.labels: dict[int, str] = {}
        self._faults: list[tuple[Fault, Message]] = []

    def note(self, text: str, row: int | None = None) -> None:
        """Rows with the same note are listed together, before it."""
        self._notes.setdefault(text, []).extend([] if row is None else [row])

    def notes(self) -> list[str]:
        return [f"{self.rows_named(rows, first=True)}: {text}" if rows else text for text, rows in self._notes.items()]

    def rows_named(self, rows: list[int], *, first: bool = False) -> str:
        rows = sorted(set(rows))
        word = ("play" if self.labels else "row") + "s" * (len(rows) > 1)
        names = [f"{row} ({self.labels[row]})" if row in self.labels else str(row) for row in rows]
        return f"{word.capitalize() if first else word} {some_of(names)}"

    @contextmanager
    def at(self, row: int) -> Iterator[None]:
        """A failure inside names this row, unless it names one already."""
        try:
            yield
        except EXPLAINED as error:
            if isinstance(error, Problem) and "row" in error.extra:
                raise
            problem = as_problem(error, row=row)
            if row in self.labels:
                said = "Play {row} ({about}): {cause}"
                problem.message = message(said, row=row, about=self.labels[row], cause=problem.message)
            else:
                problem.message = in_row(row, problem.message)
            raise problem from None

    @contextmanager
    def one_result(self, rows: list[int]) -> Iterator[None]:
        """A failure inside refuses the file or, with `skip_faulty`, is listed and ends only the block."""
        try:
            with self.at(rows[0]):
                yield
        except Problem as problem:
            if not self._skip_faulty or (self._asks_which and problem.code == "ambiguous_player"):
                raise
            fault = Fault(problem.extra["row"], sorted(set(rows)), problem.code, problem.detail)
            self._faults.append((fault, problem.message))

    def faults(self) -> list[tuple[Fault, Message]]:
        """In the file's order, each with its message for the console to word."""
        return sorted(self._faults, key=lambda each: each[0].row)


def some_of(names: list[str]) -> str:
    more = f" and {len(names) - MAX_LISTED:,} more" if len(names) > MAX_LISTED else ""
    return ", ".join(names[:MAX_LISTED]) + more
