"""What decides a game of Domination: the points, and who is likely to lead each suit when the pack runs out."""

from collections.abc import Hashable
from math import exp, sqrt

from domain.domination.cards import ABILITY_OF, ALL_SUITS, JACK_OF, KIND_OF, SUIT_OF, Suit
from domain.domination.moves import Steal
from domain.domination.powers import STEALS
from domain.domination.rounds import DEAL, WINNER_CARRIES
from domain.domination.state import THE_PACK, DominationState
from domain.domination.turn import MAX_PILES
from domain.match.moves import Move
from domain.match.parts.review import Evaluator, Features
from domain.standard_cards import JOKER, PACK

_FULL_PACK = 42  # about what is left after a deal
_LAST_CARDS = 2
_LEADERS_PACE = 10  # points a round, to turn a target into rounds
_INDEX = {suit: index for index, suit in enumerate(ALL_SUITS)}
_JOKERS = frozenset({JOKER, f"{JOKER}#2"})
_KINGS_AND_ACES = frozenset(card for card in PACK if ABILITY_OF.get(card) == "steal")
_OF_SUIT = [frozenset(card for card in SUIT_OF if SUIT_OF[card] == suit) for suit in ALL_SUITS]
_KIND = {card: f"{ABILITY_OF.get(card, KIND_OF[card])} {SUIT_OF.get(card)}" for card in PACK}


class DominationEvaluator(Evaluator[DominationState]):
    feature_names = (
        *("points", "suits_led_late", "suits_led_early", "cards_led_late", "cards_led_early", "cards_to_come_if_led"),
        *("protected_if_led", "exposed_to_jokers", "exposed_to_steals", "cards_early", "piles_early", "carry"),
        *("to_move", "next_to_move", "discard_on_offer", "undealt", "drawing", "steals", "pile_thefts", "queens"),
        "gains_without_room",
    )
    deals, width = 10, 4

    def features(self, state: DominationState) -> Features:
        seats, totals = self.rules.seated(state), state.totals(len(state.areas))
        between = state.phase == "carry"
        pack = set(PACK if between else state.piles[THE_PACK].instances)
        early = min(1, len(pack) / _FULL_PACK)
        counts, protected, no_room = _holdings(state)
        jokers, steals = len(pack & _JOKERS), len(pack & _KINGS_AND_ACES)
        rounds_after = self._rounds_after(state, totals, counts) - between
        rows = {seat: [totals[seat], *[0.0] * 20] for seat in seats}
        spread = 0.25 + 2.2 * sqrt(early)
        for suit in range(len(ALL_SUITS)):
            to_come = len(pack & _OF_SUIT[suit])
            # A protected card is surer than one that can be stolen, and a seat with no room cannot start a pile.
            odds = [
                exp((held + 0.5 * early * protected[seat][suit]) / spread)
                if (held := counts[seat][suit])
                else early * (1.0 if counts[seat].count(0) > 1 else 0.4)
                for seat in seats
            ]
            total = sum(odds) or 1
            for seat, odd in zip(seats, odds, strict=True):
                lead, held, safe, row = odd / total, counts[seat][suit], protected[seat][suit], rows[seat]
                row[1] += lead * (1 - early)
                row[2] += lead * early
                row[3] += lead * held * (1 - early)
                row[4] += lead * held * early
                row[5] += lead * to_come / 4
                row[6] += lead * safe * early
                row[7] += lead * (held - safe) * jokers / 2
                row[8] += lead * min(held - safe, 4) * steals / 8
                row[9] += held * early
                row[10] += early if held else 0
                row[11] += lead * min(held + to_come / 4, WINNER_CARRIES) * min(1, max(0, rounds_after)) / 3
        if not between:
            _note_what_is_due(state, seats, rows, counts)
        for seat in seats:
            rows[seat][20] = no_room[seat]
        return Features("all", 1 / sqrt(max(0, rounds_after) + early + 0.03), rows)

    def _rounds_after(self, state: DominationState, totals: list[int], counts: list[list[int]]) -> float:
        options = self.rules.options
        if options.rounds:
            return float(options.rounds - state.round)
        pace = _LEADERS_PACE * 3 / len(totals)
        ahead = max(total + max(pace, *held) for total, held in zip(totals, counts, strict=True))
        return max(0.0, float((options.target_points - ahead) / pace + 0.5))

    def is_nearly_over(self, state: DominationState) -> bool:
        """The model is unsure of every lead, so it would put off a certain defeat, and see a chance in that."""
        return state.turn > 0 and state.phase != "carry" and state.piles[THE_PACK].size <= _LAST_CARDS

    def kind_of_card(self, card: str) -> str:
        return _KIND[card]

    def kind_of_move(self, state: DominationState, seat: int, move: Move) -> Hashable:
        return (move.target, SUIT_OF[move.card]) if isinstance(move, Steal) else move


def _holdings(state: DominationState) -> tuple[list[list[int]], list[list[int]], list[int]]:
    """By seat and suit, the cards held and those protected. Gains count as kept, unless they have no room."""
    counts, protected = [[0, 0, 0, 0] for _ in state.areas], [[0, 0, 0, 0] for _ in state.areas]
    no_room = [0] * len(state.areas)
    if state.phase == "carry":
        for carry in state.carries:
            counts[carry.seat][_INDEX[carry.suit]] = carry.count
        return counts, protected, no_room
    for seat, area in enumerate(state.areas):
        for suit, pile in area.piles.items():
            counts[seat][_INDEX[suit]] = len(pile)
            if JACK_OF[suit] in pile:
                protected[seat][_INDEX[suit]] = pile.index(JACK_OF[suit]) + 1
    for gain in state.gains:
        held, gained = counts[gain.seat], SUIT_OF[gain.cards[0]]
        if _has_room(held, gained) or state.phase == "opening":
            held[_INDEX[gained]] += len(gain.cards)
            if JACK_OF[gained] in gain.cards:
                protected[gain.seat][_INDEX[gained]] = held[_INDEX[gained]]
        else:
            no_room[gain.seat] += len(gain.cards)
    for held, safe in zip(counts, protected, strict=True):
        if 0 not in held:  # one of four piles must go
            smallest = min(range(len(held)), key=lambda suit: held[suit] + safe[suit])
            held[smallest] = safe[smallest] = 0
    return counts, protected, no_room


def _has_room(held: list[int], suit: Suit) -> bool:
    return held[_INDEX[suit]] > 0 or len(held) - held.count(0) < MAX_PILES


def _note_what_is_due(
    state: DominationState, seats: list[int], rows: dict[int, list[float]], counts: list[list[int]]
) -> None:
    first = state.first if state.phase == "opening" else state.active + (state.phase == "settle")
    order = sorted(seats, key=lambda seat: (seat - first) % len(state.areas))
    for place, seat in enumerate(order[: min(2, state.piles[THE_PACK].size)]):
        rows[seat][12 + place] = 1
        if not place and state.discard:
            held = counts[seat][_INDEX[SUIT_OF[state.discard]]]
            rows[seat][14] = min(held, 4) / 4
    if state.phase == "opening":
        for seat in seats:
            rows[seat][15] = DEAL - state.areas[seat].dealt
    if state.drawing:
        rows[state.drawing.seat][16] = state.drawing.count
    for power in state.powers:
        ability = ABILITY_OF[power.card]
        if ability == "steal":
            rows[power.seat][17] += STEALS - power.gained
        elif ability == "draw_two":
            rows[power.seat][19] += 1
        else:
            rivals = (area for seat, area in enumerate(state.areas) if seat != power.seat)
            rows[power.seat][18] += max((len(area.exposed(suit)) for area in rivals for suit in area.piles), default=0)
