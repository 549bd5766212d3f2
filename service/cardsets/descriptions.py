"""A set's cards in words, for the API and the console alike."""

from msgspec import Struct

from domain.cardsets.base import CardSet
from domain.cardsets.description import CardDescription
from domain.opening import game_named
from service.cardsets.write import cards_of


class CardDescriptions(Struct):
    cards: list[CardDescription]


def describe_cards(card_set: CardSet) -> list[CardDescription]:
    game, cards = game_named(card_set.game), {card.id: card for card in cards_of(card_set)}
    return [game.describe_card(cards, card) for card in cards.values()]
