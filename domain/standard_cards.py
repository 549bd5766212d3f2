"""The standard pack, written `AS`, `10H`, `QD` and `JOKER`."""

from domain.refusal import Refusal

JOKER = "JOKER"
RANKS = ("A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K")
SUITS = {"S": "spades", "H": "hearts", "D": "diamonds", "C": "clubs"}
SIGNS = {"S": "♠", "H": "♥", "D": "♦", "C": "♣"}
PACK_WITHOUT_JOKERS = tuple(rank + suit for suit in SUITS for rank in RANKS)
PACK = (*PACK_WITHOUT_JOKERS, JOKER, JOKER)

_ACE_HIGH = {rank: number for number, rank in enumerate((*RANKS[1:], "A", JOKER), 2)}
_CARDS = {card: card for card in PACK}
# Phones add a variation selector after a suit sign.
_SPELLING = str.maketrans("♠♥♦♣♤♡♢♧", "SHDCSHDC", "\ufe0e\ufe0f")


def read_card(text: str) -> str:
    card = _CARDS.get(text)
    if card is None:
        plain = "".join(text.split()).upper().translate(_SPELLING)
        card = _CARDS.get("10" + plain[1:] if plain.startswith("T") else plain)
    if card is None:
        raise Refusal("unknown_card", "{text!r} is not a card. Write cards like AS, 10H, QD or JOKER.", text=text)
    return card


def rank_of(card: str) -> str:
    return JOKER if card == JOKER else card[:-1]


def suit_of(card: str) -> str | None:
    return None if card == JOKER else card[-1]


def card_title(card: str) -> str:
    return "a joker" if card == JOKER else f"the {card[:-1]}{SIGNS[card[-1]]}"


def ace_high(card: str) -> int:
    """The card's rank as a number, from 2 up to 14 for an ace. A joker is 15."""
    return _ACE_HIGH[rank_of(card)]


def card_traits(card: str) -> dict[str, str]:
    kind = "joker" if card == JOKER else "plain"
    return {"type": kind, "rank": rank_of(card), "suit": SUITS.get(suit_of(card) or "", "none")}
