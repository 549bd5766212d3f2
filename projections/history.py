"""Stored events back into a game."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import msgspec

from domain.cardsets.base import CardSet
from domain.match.events import Event, codec_for, read_setup
from domain.match.rules import Rules
from domain.opening import installed_game, rules_for, stored_game


@lru_cache(maxsize=64)
def read_card_set(game: str, document: str) -> CardSet:
    card_set_type = installed_game(game).card_set_type
    assert card_set_type is not None
    return msgspec.json.decode(document, type=card_set_type)


def stored_rules(first_body: str | bytes, card_set_document: str | None) -> Rules[Any]:
    setup = read_setup(first_body)
    stored_game(setup)  # before its card set, whose refusal could not name the package
    return rules_for(setup, read_card_set(setup.game, card_set_document) if card_set_document else None)


def decode_events(rules: Rules[Any], bodies: Iterable[str | bytes]) -> list[Event]:
    return list(map(codec_for(type(rules)).event.decode, bodies))
