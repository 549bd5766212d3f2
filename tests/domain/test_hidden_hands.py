"""What the tutorial's Hearts and the bridge example leave out: a short pack, refills, discards and a second deal."""

import pytest

from domain.registry import GAMES, InstalledGame
from tablelog.checks.suite import run_checks
from tablelog.checks.table import Table
from tablelog.game import FaceDownMove, HandsState, HiddenHands, PlayCard, Refusal, RoundScored, StandardPack


class Bury(FaceDownMove, tag="bury", frozen=True):
    pass


class Shed(StandardPack[HandsState], HiddenHands[HandsState]):
    """Seats play or bury a card in turn and draw another, until the hands are empty. There are two deals."""

    name, title, version = "shed", "Shed", 1
    min_seats = max_seats = 2
    pack = tuple(rank + suit for suit in "SHDC" for rank in "AKQJ")
    hand_size = 3
    ends_when_seat_leaves = True
    move_types = (PlayCard, Bury)

    def cards_owed(self, state, seat):
        return self.hand_size - len(state.hands[seat])

    def legal_moves(self, state, seat):
        moves = [*map(PlayCard, self.playable_cards(state, seat)), *map(Bury, dict.fromkeys(state.hands[seat]))]
        return moves if seat == state.active else []

    def play(self, state, seat, move, step):
        if seat != state.active:
            raise Refusal("not_your_turn", "It is {seat}'s turn.", seat=state.active)
        (self.lay_face_down if isinstance(move, Bury) else self.play_card)(state, seat, move.card, step)
        if not any(state.hands):
            self.score_round_in_play(state, step)
            if len(state.round_scores) == 2:
                return step.finish_on_points()
            self.begin_deal(step)
        return step.begin_turn(1 - seat)

    def advance(self, state, step):
        if not state.turn and self.chance(state) is None:
            step.begin_turn(0)

    def score_round_in_play(self, state, step):
        step.emit(RoundScored(len(state.round_scores) + 1, tuple(map(len, state.face_down))))


def dealt(first, second):
    table = Table(Shed, 2, dealing="table")
    for seat, cards in enumerate((first, second)):
        table.do(seat, {"type": "reveal", "cards": cards.split()})
    return table


def test_a_game_that_writes_no_hook_for_hiding_passes_every_check(monkeypatch):
    monkeypatch.setitem(GAMES, "shed", Shed)
    monkeypatch.setitem(GAMES.playable, "shed", InstalledGame("shed", "tablelog-shed", "1.0", [Shed]))
    outcomes = {outcome.check.name: outcome.failure for outcome in run_checks(Shed, None)}
    assert len(outcomes) > 20
    assert {name: failure for name, failure in outcomes.items() if failure} == {}


def test_an_unnamed_hands_moves_tell_nothing_of_a_named_one():
    one, other = dealt("? ? ?", "AS KS QS"), dealt("? ? ?", "AH KH QH")
    assert one.legal(0) == other.legal(0) == [*map(PlayCard, Shed.pack), Bury("?")]
    assert one.dry_run(0, PlayCard("AS")) == other.dry_run(0, PlayCard("AS")) == []
    assert (one.refusal(0, PlayCard("AS")), other.refusal(0, PlayCard("AS"))) == ("card_not_in_pile", None)


def test_a_buried_card_is_seen_by_its_seat_alone_and_another_is_drawn():
    table = dealt("JH AS KS", "AH KH QH")
    table.do(0, Bury("as"))
    own, other = (table.view(seat).table.seats[0] for seat in (0, 1))
    assert (own.hand, own.face_down, other.hand, other.face_down) == (["KS", "JH"], ["AS"], ["?", "?"], ["?"])
    assert table.sentence() == "Ana laid 1 card face down. It is Bo's turn."
    assert (table.view().chance.seat, table.view().chance.at_least) == (0, 1)


def test_a_card_outside_the_games_pack_is_unknown():
    with pytest.raises(Refusal, match="Shed is played without 2S"):
        dealt("2S", "")
