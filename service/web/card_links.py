"""The names of a set's cards, as links that open them."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

from markupsafe import Markup

_LINK = Markup('<a class="card-name" href="/games/{}/cards/{}" data-opens="card">{}</a>')


def card_linker(game_id: str, cards: Mapping[str, Any], names: Sequence[str]) -> Callable[[str], Markup]:
    """A card's name inside a longer one, or inside a player's, is no link."""
    ids = {card.name: card.id for card in cards.values()}

    @cache
    def pattern() -> re.Pattern[str]:
        longest_first = sorted({*ids, *names}, key=lambda name: (-len(name), name))
        return re.compile(rf"(?<!\w)({'|'.join(map(re.escape, longest_first))})(?!\w)")

    def linked(sentence: str) -> Markup:
        parts = pattern().split(sentence) if ids else [sentence]
        return Markup().join(
            _LINK.format(game_id, ids[part], part) if at % 2 and part in ids else part for at, part in enumerate(parts)
        )

    return linked
