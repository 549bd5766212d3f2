"""Each draw, and each hand with the odds that it had."""

from collections import Counter
from collections.abc import Sequence
from operator import attrgetter
from typing import Any

from domain.match.events import Event
from domain.match.facts import Drawn, Reseeded, Shuffled, Undone
from domain.match.moves import UNNAMED
from domain.match.parts.statistics import StatisticsPart
from domain.match.state import Pile
from projections.hands import hand_odds, into_hands
from projections.lake.tables import DrawRow, HandRow, UndrawnRow

# A draw is early up to the seat's fifth turn of the round. The game's length would not do: it is not yet known.
EARLY_TURNS = 5

Traits = tuple[str | None, str | None, str | None, str | None]
_place_and_card, _is_foreseen = attrgetter("destination", "card"), attrgetter("foreseen")


class CardTraits(dict[str, Traits]):
    """The columns `card`, `type`, `rank` and `suit` for each card."""

    def __init__(self, rules: StatisticsPart[Any]) -> None:
        self.rules = rules
        self[UNNAMED] = (None, None, None, None)

    def __missing__(self, card: str) -> Traits:
        traits = self.rules.card_traits(card)
        found = self[card] = (card, traits.get("type"), traits.get("rank"), traits.get("suit"))
        return found


class _Shuffle:
    """What is left of one shuffle of one pile."""

    __slots__ = ("copies", "dealing", "number", "place", "size")

    def __init__(self, number: int, pile: Pile) -> None:
        self.number, self.place, self.size = number, 0, len(pile.instances)
        self.copies = dict(Counter(pile.cards()))
        self.dealing: list[DrawRow] = []  # the draws whose hands may still grow


class Draws:
    """Each method is called before its fact is folded in."""

    def __init__(self, game: int, rules: StatisticsPart[Any]) -> None:
        self.game, self.gaining = game, rules.gaining_draws
        self.traits = CardTraits(rules)
        self._set_aside = rules.set_aside_in_opening()
        self._single, self._redrawn = rules.single_draws, rules.redrawn_cards
        self.rows: list[DrawRow] = []
        self.hands: list[HandRow] = []
        self.undrawn: list[UndrawnRow] = []
        self.first_deal: list[DrawRow] = []
        self._open: dict[str, _Shuffle] = {}
        self._shuffles = 0

    def draw(
        self, fact: Drawn, pile: Pile, version: int, round_: int, turn: int, seat_turn: int, foreseen: bool
    ) -> None:
        key, aside = fact.pile, False
        if fact.opening and self._set_aside:
            # Drawing until a card may be kept is the same as one draw from only those that may, so the two sorts of
            # card count as two piles. Which cards are of which sort is known before the draw.
            aside = fact.card in self._set_aside
            if not pile.unnamed and fact.card != UNNAMED:
                key = f"{key} {'set aside' if aside else 'kept'}"
                pile = Pile(instances=[card for card in pile.cards() if (card in self._set_aside) == aside])
        shuffle = self._open.get(key)
        # A size that differs means that cards came or went by a fact of the game's own.
        if shuffle is None or shuffle.size != len(pile.instances):
            self.close(key)
            self._shuffles += 1
            shuffle = self._open[key] = _Shuffle(self._shuffles, pile)
        elif shuffle.dealing and not self._comes_with(shuffle.dealing[-1], fact):
            self._end_hands(shuffle)
        shuffle.place += 1
        card, type_, rank, suit = self.traits[fact.card]
        copies = None
        if card is not None:
            copies = shuffle.copies[card]
            shuffle.copies[card] = copies - 1
            shuffle.size -= 1
        row = DrawRow(
            self.game,
            version,
            round_,
            turn,
            fact.seat,
            fact.pile,
            shuffle.number,
            shuffle.place,
            card,
            type_,
            rank,
            suit,
            fact.to,
            len(pile.instances) - pile.unnamed,
            None if pile.unnamed else copies,
            fact.to in self.gaining and not aside,
            fact.opening,
            seat_turn <= EARLY_TURNS,
            foreseen,
        )
        self.rows.append(row)
        shuffle.dealing.append(row)

    def _comes_with(self, last: DrawRow, fact: Drawn) -> bool:
        """Outside an opening deal, one seat's card may be the reason why another seat draws."""
        if fact.to in self._single or last.destination in self._single or fact.opening != last.opening:
            return False
        return fact.opening or fact.seat == last.seat

    def end_deal(self) -> None:
        """A decision, a die or a new turn: cards after it do not arrive with those before."""
        self.first_deal = self.first_deal or self.rows.copy()
        for shuffle in self._open.values():
            if shuffle.dealing:
                self._end_hands(shuffle)

    def _end_hands(self, shuffle: _Shuffle) -> None:
        """Every seat's odds go by the pile as the deal began, so the last hand dealt counts as much as the first."""
        dealt, shuffle.dealing = shuffle.dealing, []
        if not dealt:
            return
        redrawn = 0
        for card in self._redrawn:
            redrawn += shuffle.copies.get(card, 0) + [row.card for row in dealt].count(card)
        by_seat: dict[int, list[DrawRow]] = {}
        for row in dealt:
            by_seat.setdefault(row.seat, []).append(row)
        start = len(self.hands)
        for own in by_seat.values():
            self._add_hands(own, dealt[0].cards_left, redrawn)
        for hand in self.hands[start:]:
            hand.last_of_deal = len(self.hands)

    def _add_hands(self, own: list[DrawRow], pile: int, redrawn: int) -> None:
        foreseen = any(map(_is_foreseen, own))  # or the order of the cards would decide which of them count
        hands, met = into_hands(own, _place_and_card, self._redrawn)
        sizes = tuple(map(len, hands))
        # Cards drawn as `?` may have been redrawn ones. No statistic reads the odds of such a game.
        odds = hand_odds(sizes, pile, min(redrawn, pile - sum(sizes)), len(met))
        for rows, each in zip([*hands, met], odds, strict=False):
            first, number = (rows or own)[0], len(self.hands) + 1
            for row in rows:
                row.hand, row.foreseen = number, foreseen
            self.hands.append(
                HandRow(
                    self.game,
                    first.shuffle,
                    number,
                    rows is met,
                    first.seat,
                    first.gained,
                    first.early,
                    foreseen,
                    *each,
                )
            )

    def take(self, pile: str, card: str) -> None:
        shuffle = self._open.get(pile)
        if shuffle is not None and shuffle.copies.get(card):
            self._end_hands(shuffle)
            shuffle.copies[card] -= 1
            shuffle.size -= 1
            self._leave(shuffle, card)

    def reshuffle(self, fact: Shuffled) -> None:
        """Shuffling what a pile already holds changes no odds, and some games do so every turn."""
        shuffle = self._open.get(fact.pile)
        if shuffle is not None and (shuffle.size != len(fact.cards) or Counter(shuffle.copies) != Counter(fact.cards)):
            self.close(fact.pile)

    def close(self, pile: str) -> None:
        if (shuffle := self._open.pop(pile, None)) is not None:
            self._end_hands(shuffle)
            for card, copies in shuffle.copies.items():
                for _ in range(copies):
                    self._leave(shuffle, card)

    def close_all(self) -> None:
        self.end_deal()
        for pile in list(self._open):
            self.close(pile)

    def _leave(self, shuffle: _Shuffle, card: str) -> None:
        shuffle.place += 1
        redrawn = card in self._redrawn
        self.undrawn.append(UndrawnRow(self.game, shuffle.number, len(self.hands), redrawn, *self.traits[card]))


def foreseen_draws(events: Sequence[Event], dealing: str) -> set[tuple[int, int]]:
    """The version and step of each draw that was made before, and taken back by an undo.

    It goes by the place in the pile, never by the card, so that leaving these out does not depend on what came.
    """
    foreseen = set()
    first_drawn_at: dict[tuple[str, int, bool, int], int] = {}
    # For each pile: how often it has been shuffled, and the cards drawn since from its top and its bottom.
    piles: dict[str, tuple[int, int, int]] = {}
    piles_after = [piles]
    for event in events:
        for step, fact in enumerate(event.facts):
            if isinstance(fact, Shuffled):
                piles = {**piles, fact.pile: (piles.get(fact.pile, (0,))[0] + 1, 0, 0)}
            elif isinstance(fact, Drawn):
                shuffles, top, bottom = piles.get(fact.pile, (0, 0, 0))
                piles = {**piles, fact.pile: (shuffles, top + (not fact.bottom), bottom + fact.bottom)}
                place = (fact.pile, shuffles, fact.bottom, bottom if fact.bottom else top)
                if first_drawn_at.setdefault(place, event.version) != event.version:
                    foreseen.add((event.version, step))
            elif isinstance(fact, Undone):
                piles = piles_after[fact.to_version]
                if event.type == "correction":  # only the record is mended: at the table each card came once
                    mended = set(fact.voids)
                    first_drawn_at = {place: at for place, at in first_drawn_at.items() if at not in mended}
            elif isinstance(fact, Reseeded) and dealing == "server":
                first_drawn_at = {}
        piles_after.append(piles)
    return foreseen
