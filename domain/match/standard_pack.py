"""Defaults for a game that is played with the standard pack."""

from collections.abc import Iterable
from typing import Any, ClassVar

from domain import standard_cards
from domain.match.parts.play import S
from domain.match.rules import Rules
from domain.refusal import Refusal


class StandardPack(Rules[S]):
    """Reads, titles and groups the cards of `pack`, which may leave cards out, repeat them or add jokers."""

    pack: ClassVar[tuple[str, ...]] = standard_cards.PACK_WITHOUT_JOKERS

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        cls.plain_cards = tuple(dict.fromkeys(cls.pack))

    def stock(self) -> Iterable[str]:
        return self.pack

    def read_card(self, text: str) -> str:
        card = standard_cards.read_card(text)
        if card not in self.pack:
            raise Refusal("unknown_card", "{game} is played without {card}.", game=self.title, card=card)
        return card

    def card_title(self, card: str) -> str:
        return standard_cards.card_title(card)

    def card_traits(self, card: str) -> dict[str, str]:
        return standard_cards.card_traits(card)
