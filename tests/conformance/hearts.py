"""Hearts, as an author outside the project would write it: the whole pack is dealt, and the lowest score wins."""

from typing import Annotated

from msgspec import Meta

from domain.match.hands import FaceDownMove
from tablelog.game import (
    UNNAMED,
    Fact,
    HandsState,
    HiddenHands,
    Options,
    PlayCard,
    Refusal,
    RoundScored,
    ScorePart,
    StandardPack,
)

RANKS = ["2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "A"]
PASSED = 3


class HeartsOptions(Options, frozen=True):
    length_only = ("deals",)
    deals: Annotated[int, Meta(ge=1, le=2)] = 1


class Pass(FaceDownMove, tag="pass", frozen=True):
    pass


class Exchanged(Fact, tag="exchanged", frozen=True):
    """Each seat takes up what its neighbour passed. It names no card: the new holder sees them in its hand."""


class TrickWon(Fact, tag="trick_won", frozen=True):
    seat: int
    points: int


class HeartsState(HandsState, kw_only=True):
    passing: bool = True
    taken: list[int] = []
    tricks: int = 0


def points_of(card):
    return 13 if card == "QS" else card.endswith("H")


class Hearts(StandardPack, HiddenHands):
    name, title, version = "hearts", "Hearts", 1
    min_seats = max_seats = 4
    hand_size = 13
    lowest_score_wins = ends_when_seat_leaves = True
    options_type, state_type = HeartsOptions, HeartsState
    move_types, fact_types = (Pass, PlayCard), (Exchanged, TrickWon)

    def blank(self):
        state = super().blank()
        state.taken = [0] * 4
        return state

    def evolve(self, state, fact):
        if isinstance(fact, Exchanged):
            for seat in range(4):
                state.hands[seat] += state.face_down[seat - 1]
            state.face_down, state.passing = [[] for _ in range(4)], False
        elif isinstance(fact, TrickWon):
            state.taken[fact.seat] += fact.points
            state.tricks += 1
        elif isinstance(fact, RoundScored):
            state.taken, state.tricks, state.passing = [0] * 4, 0, True
        else:
            super().evolve(state, fact)

    def to_act(self, state):
        return [seat for seat in range(4) if len(state.face_down[seat]) < PASSED] if state.passing else [state.active]

    def trick(self, state):
        return state.played[4 * state.tricks :]

    def allowed(self, state, seat):
        cards, hand, trick = self.playable_cards(state, seat), state.hands[seat], self.trick(state)
        if not state.played and "2C" in hand:
            return ["2C"]
        following = [card for card in cards if trick and card[-1] == trick[0][-1]]
        return following if following and UNNAMED not in hand else cards

    def legal_moves(self, state, seat):
        if seat not in self.to_act(state):
            return []
        if state.passing:
            return [Pass(card) for card in dict.fromkeys(state.hands[seat])]
        return [PlayCard(card) for card in self.allowed(state, seat)]

    def play(self, state, seat, move, step):
        if seat not in self.to_act(state):
            raise Refusal("not_your_turn", self.whose_turn(state))
        if isinstance(move, Pass) != state.passing:
            raise Refusal("wrong_phase", "Each seat passes three cards, and then the tricks are played.")
        if state.passing:
            self.lay_face_down(state, seat, move.card, step)
            if not self.to_act(state):
                step.reach_hidden()
                step.emit(Exchanged())
                step.begin_turn(next((each for each in range(4) if "2C" in state.hands[each]), 0))
            return
        self.check_held(state, seat, move.card, step)
        if move.card not in self.allowed(state, seat):
            raise Refusal("must_follow_suit", "The 2♣ leads, and you must follow suit if you can.")
        self.play_card(state, seat, move.card, step)
        if len(trick := self.trick(state)) < 4:
            step.begin_turn((seat + 1) % 4)
            return
        highest = max((card for card in trick if card[-1] == trick[0][-1]), key=lambda card: RANKS.index(card[:-1]))
        winner = (seat + 1 + trick.index(highest)) % 4
        step.emit(TrickWon(winner, sum(map(points_of, trick))))
        if state.tricks < 13:
            step.begin_turn(winner)
            return
        self.score_round_in_play(state, step)
        if len(state.round_scores) < self.setup.options["deals"]:
            self.begin_deal(step)
        else:
            step.finish_on_points()

    def whose_turn(self, state):
        return "It is not your turn."

    def score_round_in_play(self, state, step):
        step.emit(RoundScored(len(state.round_scores) + 1, tuple(state.taken)))

    def score_parts(self, state, fact):
        return [ScorePart(fact.seat, fact.points, "a trick")] if isinstance(fact, TrickWon) else []

    def phrase(self, fact, names):
        if isinstance(fact, TrickWon):
            return f"{names[fact.seat]} took the trick"
        return "The cards were passed to the left" if isinstance(fact, Exchanged) else super().phrase(fact, names)

    def greedy_move(self, state, seat, moves, rng):
        ranks = {move: RANKS.index(move.card[:-1]) if move.card != UNNAMED else 0 for move in moves}
        return (max if state.passing else min)(moves, key=ranks.get)


class PartnershipHearts(Hearts):
    name, title = "partnership-hearts", "Partnership Hearts"
    partnerships = ((0, 2), (1, 3))
    ends_when_seat_leaves = False
