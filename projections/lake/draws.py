"""Each draw with the odds that it had."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from domain.match.events import Event
from domain.match.facts import Drawn, Reseeded, Shuffled, Undone
from domain.match.moves import UNNAMED
from domain.match.parts.statistics import StatisticsPart
from domain.match.state import Pile
from projections.lake.tables import DrawRow, UndrawnRow

# A draw is early up to the seat's fifth turn of the round. The game's length would not do: it is not yet known.
EARLY_TURNS = 5

Traits = tuple[str | None, str | None, str | None, str | None]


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

    __slots__ = ("copies", "number", "place", "size")

    def __init__(self, number: int, pile: Pile) -> None:
        self.number, self.place, self.size = number, 0, len(pile.instances)
        self.copies = dict(Counter(pile.cards()))


class Draws:
    """Each method is called before its fact is folded in."""

    def __init__(self, game: int, rules: StatisticsPart[Any]) -> None:
        self.game, self.gaining = game, rules.gaining_draws
        self.traits = CardTraits(rules)
        self._set_aside = rules.set_aside_in_opening()
        self.rows: list[DrawRow] = []
        self.undrawn: list[UndrawnRow] = []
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
        shuffle.place += 1
        card, type_, rank, suit = self.traits[fact.card]
        copies = None
        if card is not None:
            copies = shuffle.copies[card]
            shuffle.copies[card] = copies - 1
            shuffle.size -= 1
        self.rows.append(
            DrawRow(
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
        )

    def take(self, pile: str, card: str) -> None:
        shuffle = self._open.get(pile)
        if shuffle is not None and shuffle.copies.get(card):
            shuffle.copies[card] -= 1
            shuffle.size -= 1
            self._leave(shuffle, card)

    def reshuffle(self, fact: Shuffled) -> None:
        """Shuffling what a pile already holds changes no odds, and some games do so every turn."""
        shuffle = self._open.get(fact.pile)
        if shuffle is not None and (shuffle.size != len(fact.cards) or Counter(shuffle.copies) != Counter(fact.cards)):
            self.close(fact.pile)

    def close(self, pile: str) -> None:
        shuffle = self._open.pop(pile, None)
        if shuffle is not None and shuffle.size:
            for card, copies in shuffle.copies.items():
                for _ in range(copies):
                    self._leave(shuffle, card)

    def close_all(self) -> None:
        for pile in list(self._open):
            self.close(pile)

    def _leave(self, shuffle: _Shuffle, card: str) -> None:
        shuffle.place += 1
        self.undrawn.append(UndrawnRow(self.game, shuffle.number, shuffle.place, *self.traits[card]))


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
