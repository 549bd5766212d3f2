"""Whether a text mentions a player. What it finds is erased for good, so it must not find "Al" in "Alícia"."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from unicodedata import category

from domain.names import plain_name

MIN_ID_LENGTH = 4
# Thai, Lao, Tibetan, Burmese, Khmer, kana and Han put no space between words, and Korean none before a particle.
_UNSPACED = re.compile(
    "[\u0e00-\u109f\u1780-\u17ff\u3005-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff]"
)


class Mentions:
    """Finds whole words in any letter case. A number, a single letter or a short id could mean anything else."""

    def __init__(self, ids: Iterable[str], names: Iterable[str]) -> None:
        self._ids = set(ids)
        words = {*map(plain_name, names), *(word for word in map(plain_name, self._ids) if len(word) >= MIN_ID_LENGTH)}
        self.words = sorted(word for word in words if _is_telling(word))

    def found_in(self, text: str, others: Iterable[str] = ()) -> bool:
        """`others` are the other names at the table: "Ana Maria dealt" does not mention their Ana."""
        text = plain_name(text)
        spans = [span for word in self.words for span in _spans(word, text)]
        if not spans:
            return False
        theirs = [
            span for name in map(plain_name, others) if name and name not in self.words for span in _spans(name, text)
        ]
        return any(not any(left <= start and end <= right for left, right in theirs) for start, end in spans)

    def entries_in(self, metadata: Mapping[str, str], others: Sequence[str]) -> dict[str, str]:
        """An app writes ids there, so a whole key or value that is one counts, however short it is."""
        return {
            key: value
            for key, value in metadata.items()
            if any(text in self._ids or self.found_in(text, others) for text in (key, value))
        }


def _is_telling(word: str) -> bool:
    return _is_picture(word) or (any(map(str.isalpha, word)) and (len(word) > 1 or bool(_UNSPACED.match(word))))


def _is_picture(word: str) -> bool:
    return any(category(char) == "So" and char not in "♠♥♦♣" for char in word)


def _spans(word: str, text: str) -> Iterator[tuple[int, int]]:
    start = text.find(word)
    while start >= 0:
        end = start + len(word)
        if not _joined(text[max(start - 1, 0) : start], word[0]) and not _joined(word[-1], text[end : end + 1]):
            yield start, end
        start = text.find(word, start + 1)


def _joined(left: str, right: str) -> bool:
    """Marks count as letters: in Devanagari a vowel is one."""
    return all(char and category(char)[0] in "LMN" and not _UNSPACED.match(char) for char in (left, right))
