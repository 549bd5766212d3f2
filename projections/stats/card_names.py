"""Cards' names, beside their ids."""

from collections.abc import Sequence

import polars as pl

from domain.names import plain_name
from projections.lake.tables import CardRow

CARD_COLUMNS = ("card", "cure")


def ids_of(cards: Sequence[CardRow], given: Sequence[str]) -> list[str]:
    """Of the cards that have one of these ids or names, in any case."""
    wanted = set(map(plain_name, given))
    return sorted({card.card for card in cards if wanted & {plain_name(card.card), plain_name(card.name)}})


def with_card_names(cards: Sequence[CardRow], rows: pl.DataFrame) -> pl.DataFrame:
    """Adds `card_name`, `cure_name` and `ability_name`, as the row's ruleset has them."""
    # A row that compares two rulesets names neither.
    by_id, exact = {card.card: card for card in cards}, {(card.ruleset, card.card): card for card in cards}
    rulesets = rows["ruleset"] if "ruleset" in rows.columns else [""] * rows.height
    names: dict[str, list[str | None]] = {}
    for column in (column for column in CARD_COLUMNS if column in rows.columns):
        found = [exact.get(key) or by_id.get(key[1]) for key in zip(rulesets, rows[column], strict=True)]
        names[f"{column}_name"] = [card.name if card else None for card in found]
        if column == "card" and "ability" in rows.columns:
            abilities = [dict(enumerate(card.abilities if card else ())) for card in found]
            names["ability_name"] = [own.get(place) for own, place in zip(abilities, rows["ability"], strict=True)]
    return rows.with_columns(pl.Series(name, values, pl.String) for name, values in names.items())
