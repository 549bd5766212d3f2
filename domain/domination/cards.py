"""What each card of the standard pack is in this game."""

from typing import Literal, get_args

from domain.standard_cards import JOKER, PACK, SUITS, rank_of

Suit = Literal["spades", "hearts", "diamonds", "clubs"]
Ability = Literal["steal", "steal_pile", "draw_two"]  # each is the type of the move that uses it

ALL_SUITS: tuple[Suit, ...] = get_args(Suit)
SUIT_OF: dict[str, Suit] = {card: suit for suit in ALL_SUITS for card in PACK if SUITS.get(card[-1]) == suit}

_KINDS = {"A": "ace", "J": "jack", "Q": "queen", "K": "king", JOKER: "joker"}
_ABILITIES: dict[str, Ability] = {"ace": "steal", "king": "steal", "queen": "draw_two", "joker": "steal_pile"}

KIND_OF = {card: _KINDS.get(rank_of(card), "number") for card in PACK}
ABILITY_OF = {card: _ABILITIES[kind] for card, kind in KIND_OF.items() if kind in _ABILITIES}
JACK_OF = {SUIT_OF[card]: card for card, kind in KIND_OF.items() if kind == "jack"}
