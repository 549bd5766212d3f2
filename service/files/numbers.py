"""Numbers as spreadsheets and score keepers write them, in any locale. What could mean two numbers is refused."""

import re
from collections import deque
from collections.abc import Iterable
from fractions import Fraction
from typing import Literal
from unicodedata import normalize

from domain.match.exact_scores import DECIMALS
from domain.strict_json import invalid_field

DecimalMark = Literal["point", "comma"]
MAX_LENGTH = 400
_MARKS: dict[str, DecimalMark] = {".": "point", ",": "comma"}
_SIGNS = str.maketrans({"−": "-", "–": "-", "×": "*", "÷": "/", "’": "'"})
_FRACTIONS = {"½": ".5", "¼": ".25", "¾": ".75"}
_EITHER = re.compile(r"[1-9]\d{0,2}([.,])\d{3}", re.ASCII)  # 1,234 is a thousand times more in London than in Paris
_DECIMAL = re.compile(r"(\d*)(?:([.,])(\d+))?(?:e\+?(0?\d))?", re.ASCII)
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,' ])(?:\d{2,3}\1)*\d{3}(?:(?!\1)([.,])(\d+))?", re.ASCII)
_TOKEN = re.compile(r"[-+*/()]|(?:e\+|[^-+*/()])+")
_MAX_DEPTH = 10


class NumberReader:
    """Reads the scores of one file. `cells` are all of them: one `10.5` settles what `1,234` means."""

    def __init__(self, mark: DecimalMark | None = None, cells: Iterable[str] = ()) -> None:
        texts = {_plain(cell).lstrip("+-") for cell in set(cells)}
        marks = set() if mark else {_evident_mark(text) for text in texts} - {None}
        self._mark = mark or (marks.pop() if len(marks) == 1 else None)
        self._has_bare_integers = any(text.isdigit() for text in texts)

    def read(self, cell: str, field: str, *, whole: bool, from_calculator: bool = False) -> int | float:
        """A number, or a sum such as `40+24`, which is parsed and never evaluated as code.

        `3-1` and `2/3` are as likely a match's score, so they are arithmetic only `from_calculator` or after `=`.
        """
        text = _plain(cell)
        try:
            if text.isascii() and text.isdigit() and len(text) < 16:
                return int(text)
            is_arithmetic = from_calculator or text.startswith("=") or "+" in text[1:]
            tokens = deque(token.strip() for token in _TOKEN.findall(text.removeprefix("=")) if token.strip())
            if from_calculator and len(tokens) > 1 and tokens[-1] in ("+", "-"):
                tokens.pop()  # the key was pressed for a term that never came
            if len(cell) > MAX_LENGTH or (not is_arithmetic and len(tokens) > 1 + text.startswith(("+", "-"))):
                raise ValueError
            number = round(self._sum(tokens, whole, 0), DECIMALS)
            if tokens or abs(number) >= 10**15:
                raise ValueError
            if number.denominator == 1:
                return int(number)
            if not whole:
                return float(number)
            cause = "is not a whole number, and only a title's scores may have fractions"
        except _Ambiguous:
            cause = "could have thousands or decimals. Say which mark is for decimals, with `?decimal=point` or `comma`"
        except (ValueError, IndexError, ZeroDivisionError):
            cause = "is not a number, or a sum such as 40+24"
        raise invalid_field(field, f"{cell[:40]!r} {cause}")

    def _sum(self, tokens: deque[str], whole: bool, depth: int) -> Fraction:
        total = self._product(tokens, whole, depth)
        while tokens and tokens[0] in ("+", "-"):
            total += self._product(tokens, whole, depth)  # the term takes its own sign
        return total

    def _product(self, tokens: deque[str], whole: bool, depth: int) -> Fraction:
        product = self._factor(tokens, whole, depth)
        while tokens and tokens[0] in ("*", "/"):
            divides, factor = tokens.popleft() == "/", self._factor(tokens, whole, depth)
            product = product / factor if divides else product * factor
        return product

    def _factor(self, tokens: deque[str], whole: bool, depth: int) -> Fraction:
        token = tokens.popleft()
        if depth > _MAX_DEPTH:
            raise ValueError
        if token in ("+", "-"):
            return self._factor(tokens, whole, depth + 1) * (-1 if token == "-" else 1)
        if token != "(":
            return self._number(token, whole)
        inner = self._sum(tokens, whole, depth + 1)
        if tokens.popleft() != ")":
            raise ValueError
        return inner

    def _number(self, text: str, whole: bool) -> Fraction:
        if (either := _EITHER.fullmatch(text)) and self._is_grouping(either[1], text, whole):
            return Fraction(text.replace(either[1], ""))
        if (found := _DECIMAL.fullmatch(text)) and (found[1] or found[3]):
            return Fraction(f"{found[1] or 0}.{found[3] or 0}e{found[4] or 0}")
        if found := _GROUPED.fullmatch(text):
            return Fraction(text.replace(found[1], "").replace(",", "."))
        raise ValueError

    def _is_grouping(self, mark: str, text: str, whole: bool) -> bool:
        if self._mark:
            return self._mark != _MARKS[mark]
        # Decimals end in 0 only in a column that is formatted so, where every number has them.
        cannot_be_decimals = text.endswith("0") and self._has_bare_integers and (whole or mark == ",")
        if cannot_be_decimals or (whole and not text.endswith("000")):
            return True
        raise _Ambiguous


class _Ambiguous(Exception):
    pass


def _plain(cell: str) -> str:
    text = cell[:MAX_LENGTH]
    if not text.isascii():
        text = normalize("NFKC", re.sub(r" ?([½¼¾])", lambda found: _FRACTIONS[found[1]], text)).translate(_SIGNS)
    return text.strip().lower()


def _evident_mark(text: str) -> DecimalMark | None:
    if _EITHER.fullmatch(text):
        return None
    if found := _DECIMAL.fullmatch(text):
        return _MARKS.get(found[2])
    found = _GROUPED.fullmatch(text)
    return _MARKS.get(found[2] or {",": ".", ".": ","}.get(found[1], "")) if found else None
