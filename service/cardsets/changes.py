"""How a set that is about to be added differs from the one that it was made from."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from domain.cardsets.base import CardSet
from service.cardsets.descriptions import describe_cards
from service.cardsets.write import cards_of


class Changes(Struct):
    base: CardSet
    new: list[str]  # ids
    was: dict[str, list[str]]  # by the id of a changed card: what no longer holds of it
    removed: list[str]  # names

    @property
    def count(self) -> int:
        return len(self.new) + len(self.was) + len(self.removed)


def _statements(card_set: CardSet) -> dict[str, list[str]]:
    return {
        card.id: [
            *(words.name, words.kind, f"×{card.copies}", *words.properties),
            *(f"{rule.title}: {rule.text}" if rule.title else rule.text for rule in words.rules),
            words.text,
        ]
        for card, words in zip(cards_of(card_set), describe_cards(card_set), strict=True)
    }


def _changes(card_set: CardSet, base: CardSet) -> Changes:
    now, old = ({card.id: card for card in cards_of(each)} for each in (card_set, base))
    said, once_said = _statements(card_set), _statements(base)
    was = {
        key: [each for each in once_said[key] if each and each not in said[key]]
        for key in now
        if key in old and now[key] != old[key]
    }
    return Changes(base, [key for key in now if key not in old], was, [old[key].name for key in old if key not in now])


def _closest_changes(card_set: CardSet, bases: Sequence[CardSet]) -> Changes | None:
    """From the first of the bases that it differs least from. None if it has no card of theirs."""
    related = [each for base in bases if len((each := _changes(card_set, base)).new) < len(cards_of(card_set))]
    return min(related, key=lambda each: each.count, default=None)


def _outdated_texts(card_set: CardSet, bases: Sequence[CardSet]) -> list[str]:
    """The ids of the cards whose text is in the bases, but only ever beside other rules."""
    earlier = [words for base in bases for words in describe_cards(base) if words.text]
    outdated = []
    for words in describe_cards(card_set):
        rules = [each.rules for each in earlier if (each.id, each.text) == (words.id, words.text)]
        if rules and words.rules not in rules:
            outdated.append(words.id)
    return outdated


def compare_with(card_set: CardSet, bases: Sequence[CardSet]) -> tuple[Changes | None, list[str]]:
    """A task: the changes, and the ids of the cards whose text describes what they used to do."""
    return _closest_changes(card_set, bases), _outdated_texts(card_set, bases)


def without_texts(card_set: CardSet, ids: Sequence[str]) -> CardSet:
    cards = tuple(replace(card, text="") if card.id in ids else card for card in cards_of(card_set))
    return replace(card_set, cards=cards)
