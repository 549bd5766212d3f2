"""The API's names and codes, as people read them. These are the templates' filters."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Any

import msgspec
from markupsafe import Markup

from domain.match.narration import counted
from domain.standard_cards import JOKER, SIGNS, SUITS

_ABBREVIATIONS = {"hp": "HP", "atp": "ATP"}
_RANKS = {"A": "ace", "J": "jack", "Q": "queen", "K": "king"}


def words(name: object) -> str:
    return " ".join(_ABBREVIATIONS.get(word, word) for word in re.split("[_ ]", str(name)))


def heading(name: object) -> str:
    return capital(words(name))


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def with_names(detail: str, names: Sequence[str]) -> str:
    """The rules speak of seats by number."""

    def name(found: re.Match[str]) -> str:
        return names[int(found[1])] if int(found[1]) < len(names) else found[0]

    return re.sub(r"\b[Ss]eat ([0-9]{1,2})\b", name, plain(detail))


def plain(detail: str) -> str:
    return detail.replace("`", "")


def with_code(text: str) -> Markup:
    parts = text.split("`")
    return Markup().join(Markup("<code>{}</code>").format(part) if at % 2 else part for at, part in enumerate(parts))


def spoken_card(card: str) -> str:
    return "joker" if card == JOKER else f"{_RANKS.get(card[:-1], card[:-1])} of {SUITS[card[-1]]}"


def suit_sign(suit: str) -> str:
    """From a card's last letter or a suit's name."""
    return SIGNS[suit[0].upper()]


def effects(listed_effects: Sequence[msgspec.Struct]) -> str:
    return ", ".join(" ".join(map(words, msgspec.to_builtins(each).values())) for each in listed_effects)


def value(given: object) -> str:
    if isinstance(given, bool):
        return "yes" if given else "no"
    if isinstance(given, list | tuple):
        return ", ".join(map(value, given))
    return "" if given is None else str(given)


def moment(given: datetime | str) -> str:
    parsed = datetime.fromisoformat(given) if isinstance(given, str) else given
    return parsed.astimezone(UTC).isoformat(timespec="seconds")


def as_json(given: object) -> str:
    """Plain text, which a template then escapes like any other."""
    return msgspec.json.encode(given).decode()


FILTERS: dict[str, Callable[..., Any]] = {
    "words": words,
    "heading": heading,
    "with_names": with_names,
    "plain": plain,
    "with_code": with_code,
    "spoken_card": spoken_card,
    "suit_sign": suit_sign,
    "effects": effects,
    "value": value,
    "moment": moment,
    "json": as_json,
    "builtins": msgspec.to_builtins,
    "tally": lambda names: Counter(names).items(),
    "zip": lambda first, second: list(zip(first, second, strict=True)),
    "counted": counted,
}
