"""Every way in which a request can fail, as a status, a stable code and a readable detail."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from domain.message import Explained, Message, field_message, message
from domain.opening import NOT_INSTALLED
from domain.refusal import Refusal
from domain.strict_json import Malformed


class Problem(Explained):
    """`extra` are further fields of the answer. For a detail with values, pass a `Message`."""

    def __init__(self, status: int, code: str, detail: str | Message, **extra: Any) -> None:
        super().__init__(code, detail)
        self.args = status, code, detail
        self.status = status
        self.extra = extra


EXPLAINED = (Problem, Refusal, Malformed)


def as_problem(error: Problem | Refusal | Malformed, **extra: Any) -> Problem:
    if isinstance(error, Problem):
        return Problem(error.status, error.code, error.message, **error.extra, **extra)
    if isinstance(error, Refusal) and error.waivable:
        extra["waivable"] = True
    if error.code == NOT_INSTALLED:
        return Problem(409, error.code, error.message, **extra)
    return Problem(422 if isinstance(error, Refusal) else 400, error.code, error.message, **extra)


def forbidden(detail: str | Message) -> Problem:
    return Problem(403, "forbidden", detail)


def bad_field(field: str, cause: str | Message, **values: Any) -> Problem:
    return Problem(400, "invalid_field", field_message(field, cause, **values))


def in_row(row: int, cause: str | Message) -> Message:
    return message("Row {row}: {cause}", row=row, cause=message(cause))


def no_such_game() -> Problem:
    return Problem(404, "game_not_found", "There is no such game.")


def unavailable() -> Problem:
    return Problem(
        503,
        "database_unavailable",
        "The database did not answer. A command may or may not have been stored: "
        "send it again with the same Idempotency-Key.",
    )


def overloaded(what: str) -> Problem:
    return Problem(503, "overloaded", f"Too many {what} are waiting. Nothing was changed; try again shortly.")


@contextmanager
def ignoring(kind: type[Explained], *causes: int | str) -> Iterator[None]:
    """Like `contextlib.suppress`, but only for an error with one of these statuses or codes."""
    try:
        yield
    except kind as error:
        if error.code not in causes and getattr(error, "status", None) not in causes:
            raise


@contextmanager
def after_commit() -> Iterator[None]:
    """For reads that follow a commit: if one is turned away, the caller must not hear that nothing was changed."""
    try:
        yield
    except Problem as problem:
        raise unavailable() if problem.status in (429, 503) else problem from None
