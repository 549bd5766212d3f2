"""The table `cards`. No file holds it: it is read from the rules and card sets of the games that a reader may see."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec

from projections.lake import tables
from projections.lake.duck import Duck
from projections.lake.source import Connection, GameVersion, read_games
from projections.lake.tables import CardRow

# Of a query with the columns of `games`.
RULESETS = """SELECT min(game) AS game, arg_min(id, game) AS id, kind, ruleset, any_value(card_set) AS card_set
              FROM ({}) GROUP BY kind, ruleset ORDER BY kind, ruleset"""


class Ruleset(NamedTuple):
    """With one game that was played under it."""

    game: int
    id: str
    kind: str
    ruleset: str
    card_set: str | None


def card_rows(connection: Connection, rulesets: Sequence[Ruleset]) -> Iterator[CardRow]:
    by_game = {each.game: each for each in rulesets}
    for stored in read_games(connection, [GameVersion(each.id, each.game, 1) for each in rulesets]):
        rules, _ = stored.read()
        _, _, kind, ruleset, card_set = by_game[stored.number]
        defined = {card.id: card for card in getattr(rules.card_set, "cards", ())}
        for card in defined or rules.plain_cards:
            traits, definition = rules.card_traits(card), defined.get(card)
            yield CardRow(
                kind,
                ruleset,
                card_set,
                card,
                definition.name if definition else _without_article(rules.card_title(card)),
                traits.get("type"),
                traits.get("rank"),
                traits.get("suit"),
                definition and definition.copies,
                [ability.name for ability in getattr(definition, "abilities", ())],
                definition,
            )


def _without_article(title: str) -> str:
    bare = title.removeprefix("the ").removeprefix("a ")
    return bare[:1].upper() + bare[1:]


def cards_of(connection: Connection, duck: Duck, games: str) -> list[CardRow]:
    """`games` is a query with the columns of that table."""
    return list(card_rows(connection, list(map(Ruleset._make, duck.execute(RULESETS.format(games)).fetchall()))))


def create_cards(duck: Duck, cards: Sequence[CardRow]) -> None:
    shape = msgspec.json.encode([tables.columns("cards")]).decode()
    duck.execute(
        "CREATE TABLE cards AS SELECT card.* FROM (SELECT unnest(from_json($rows, $shape)) AS card)",
        {"rows": msgspec.json.encode(cards).decode(), "shape": shape},
    )
