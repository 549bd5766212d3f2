"""Scores that may have fractions. The log holds no float, so it writes them as decimal text."""

from collections.abc import Sequence
from math import floor
from typing import Annotated

from msgspec import Meta

from domain.message import field_message
from domain.refusal import Refusal

MAX_POINTS = 100_000  # the most that a whole score can be without being written as an exact one
MAX_SCORE = 999_999_999  # rounded, it fits a 32-bit column; with its decimals, it fits a float exactly
DECIMALS = 6

Score = int | float | None  # None if it was not written down
ScoreText = Annotated[str, Meta(pattern=r"^(?!-0$)-?(0|[1-9][0-9]{0,8})(\.[0-9]{0,5}[1-9])?$(?!\n)")]


def as_texts(scores: Sequence[Score]) -> tuple[str | None, ...]:
    for seat, score in enumerate(scores):
        if score is not None and not (abs(score) <= MAX_SCORE and round(score, DECIMALS) == score):
            cause = "it must be between −{max:,} and {max:,}, with at most {decimals} decimals"
            raise Refusal("invalid_field", field_message(f"scores[{seat}]", cause, max=MAX_SCORE, decimals=DECIMALS))
    return tuple(None if score is None else as_text(score) for score in scores)


def as_text(score: float) -> str:
    return f"{score + 0.0:.{DECIMALS}f}".rstrip("0").removesuffix(".")


def from_texts(texts: Sequence[str | None]) -> list[Score]:
    return [None if text is None else plus(float(text), 0) for text in texts]


def plus(score: float, points: int) -> int | float:
    """An `int` if the sum is whole."""
    total = round(score + points, DECIMALS)
    return int(total) if total == int(total) else total


def as_logged(scores: Sequence[Score]) -> tuple[tuple[int, ...], tuple[str | None, ...]]:
    """The whole scores, with halves rounded up and 0 for a blank. Then the exact ones, unless those say no more."""
    texts = as_texts(scores)
    whole = tuple(floor((score or 0) + 0.5) for score in scores)
    return whole, () if whole == tuple(scores) and all(abs(each) <= MAX_POINTS for each in whole) else texts
