"""The API's names and codes, as people read them. These are the templates' filters."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import msgspec
from markupsafe import Markup

from domain.extras.words import heading, value, words
from domain.match.moves import UNNAMED
from domain.match.narration import counted, motion_in_words
from domain.match.rules import Rules
from domain.names import unaccented_name
from domain.refusal import Refusal
from domain.standard_cards import JOKER, PACK, SIGNS, SUITS

_SUIT_LETTERS = str.maketrans({sign: letter for letter, sign in SIGNS.items()})
_RANKS = {"A": "ace", "J": "jack", "Q": "queen", "K": "king"}


def searchable(text: str) -> str:
    """Without letter case or accents, and with suits as the letters that people type."""
    return unaccented_name(text.translate(_SUIT_LETTERS))


def plain(detail: str) -> str:
    return detail.replace("`", "")


def with_code(text: str) -> Markup:
    parts = text.split("`")
    return Markup().join(Markup("<code>{}</code>").format(part) if at % 2 else part for at, part in enumerate(parts))


def spoken_card(card: str) -> str:
    return "joker" if card == JOKER else f"{_RANKS.get(card[:-1], card[:-1])} of {SUITS[card[-1]]}"


def typed_card(card: str, rules: Rules[Any]) -> str:
    """The card as a person would type it, in a way that the rules read back."""
    if card in PACK:
        return "Joker" if card == JOKER else card[:-1] + SIGNS[card[-1]]
    with suppress(Refusal):
        if card != UNNAMED and "," not in (title := rules.card_title(card)) and rules.read_card(title) == card:
            return title
    return card


def suit_sign(suit: str) -> str:
    """From a card's last letter or a suit's name."""
    return SIGNS[suit[0].upper()]


def moment(given: datetime | str) -> str:
    parsed = datetime.fromisoformat(given) if isinstance(given, str) else given
    return parsed.astimezone(UTC).isoformat(timespec="seconds")


def as_json(given: object) -> str:
    """Plain text, which a template then escapes like any other."""
    return msgspec.json.encode(given).decode()


FILTERS: dict[str, Callable[..., Any]] = {
    "words": words,
    "heading": heading,
    "searchable": searchable,
    "plain": plain,
    "with_code": with_code,
    "spoken_card": spoken_card,
    "typed_card": typed_card,
    "suit_sign": suit_sign,
    "value": value,
    "moment": moment,
    "json": as_json,
    "builtins": msgspec.to_builtins,
    "tally": lambda names: Counter(names).items(),
    "zip": lambda first, second: list(zip(first, second, strict=True)),
    "counted": counted,
    "motion": motion_in_words,
}
