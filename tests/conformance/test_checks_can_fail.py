"""The suite's own checks, run on games that are broken on purpose."""

import pytest
from msgspec.structs import replace

from domain.match.facts import Finished
from domain.match.hands import LaidFaceDown
from domain.match.viewer import Viewer
from tablelog.checks.candidates import Candidates
from tablelog.checks.leaks import check_no_leak
from tablelog.checks.legal_moves import check_legal_moves
from tablelog.checks.subject import Subject
from tablelog.checks.suite import CHECKS, run_checks
from tests.conformance.bluff import Ask, Bluff, BluffTable, Buried
from tests.conformance.hearts import Hearts
from tests.conformance.playthroughs import check_cards, played
from tests.support.tables import ALL_SEEING


class ShowsHands(Bluff):
    def table(self, state, viewer):
        return super().table(state, ALL_SEEING)


class CountsHearts(Bluff):
    def table(self, state, viewer):
        return BluffTable([["heart" for card in hand if card.endswith("H")] for hand in state.hands])


class ShowsBuriedCard(Bluff):
    def public_move(self, move, facts):
        return move


class TellsInRefusal(Bluff):
    def whose_turn(self, state):
        return f"Wait for the seat that holds {state.hands[state.active]}."


class AnswersInDryRun(Bluff):
    def before_answer(self, step):
        pass


class TellsOfThePack(Bluff):
    def pile_has_secrets(self, state, pile):
        return False


class LosesCards(Bluff):
    def evolve(self, state, fact):
        super().evolve(state, fact)
        state.buried.clear()


class CopiesCards(Bluff):
    def evolve(self, state, fact):
        super().evolve(state, fact)
        if isinstance(fact, Buried):
            state.buried.append(fact.card)


class ListsTooFew(Bluff):
    def legal_moves(self, state, seat):
        return super().legal_moves(state, seat)[:-1]


class ListsTooMany(Bluff):
    def play(self, state, seat, move, step):
        super().play(state, seat + 1 if move == Ask() else seat, move, step)


def _try_moves(game):
    whole = played(game, "server", "greedy")
    candidates = Candidates(whole)
    return sum(check_legal_moves(whole.at(version), candidates) for version in whole.moments(10))


@pytest.mark.parametrize("way", ["server", "table"])
def test_the_unbroken_game_passes(way):
    assert check_no_leak(played(Bluff, way), 20) > 20
    check_cards(played(Bluff, way))
    assert _try_moves(Bluff) > 0


@pytest.mark.parametrize(
    ("game", "way", "where"),
    [
        (ShowsHands, "server", "view"),
        (CountsHearts, "server", "view"),
        (ShowsBuriedCard, "server", "event"),
        (TellsInRefusal, "server", "refusal"),
        (AnswersInDryRun, "server", "dry run"),
        (TellsOfThePack, "table", "(view|refusal)"),
    ],
)
def test_a_leak_is_found(game, way, where):
    with pytest.raises(AssertionError, match=f"leak in the {where}"):
        check_no_leak(played(game, way), 20)


@pytest.mark.parametrize(("game", "found"), [(LosesCards, r"vanished \{'"), (CopiesCards, r"appeared \{'")])
def test_a_lost_or_copied_card_is_found(game, found):
    with pytest.raises(AssertionError, match=found):
        check_cards(played(game, "server"))


@pytest.mark.parametrize(("game", "found"), [(ListsTooFew, "accepted but not listed"), (ListsTooMany, "but refused")])
def test_a_wrong_list_of_moves_is_found(game, found):
    with pytest.raises(AssertionError, match=found):
        _try_moves(game)


class SeesOneHand(Hearts):
    """Seat 1 sees the hand of seat 3, which is dealt last."""

    def hand_seen(self, state, seat, viewer):
        return super().hand_seen(state, seat, Viewer(3) if (viewer.seat, seat) == (1, 3) else viewer)


class ShowsHandsLate(Hearts):
    def table(self, state, viewer):
        return super().table(state, ALL_SEEING if state.tricks >= 6 else viewer)


class ShowsSuits(Hearts):
    def hand_seen(self, state, seat, viewer):
        return sorted(card[-1] for card in state.hands[seat])


class ShowsPassTooSoon(Hearts):
    """The seat on the left sees the cards before it has passed its own."""

    def table(self, state, viewer):
        table = super().table(state, viewer)
        if viewer.seat is not None:
            table.seats[viewer.seat - 1] = replace(
                table.seats[viewer.seat - 1], face_down=[*state.face_down[viewer.seat - 1]]
            )
        return table


class OpenPass(LaidFaceDown, tag="open_pass", frozen=True):
    def seen_by(self, viewer):
        return self


class ForgetsToHideAFact(Hearts):
    fact_types = (*Hearts.fact_types, OpenPass)

    def lay_face_down(self, state, seat, card, step):
        super().lay_face_down(state, seat, card, step) if card not in state.hands[seat] else step.emit(
            OpenPass(seat, card)
        )


class TellsWhoHasTheQueen(Hearts):
    def whose_turn(self, state):
        return f"Wait for the hands {state.hands}."


@pytest.mark.parametrize("way", ["server", "table"])
@pytest.mark.parametrize(
    ("game", "where"),
    [
        (SeesOneHand, "view of seat 1"),
        (ShowsHandsLate, "view"),
        (ShowsSuits, "view"),
        (ShowsPassTooSoon, "view"),
        (ForgetsToHideAFact, "event"),
        (TellsWhoHasTheQueen, "refusal"),
    ],
)
def test_a_leak_is_found_when_the_whole_pack_is_dealt(game, way, where):
    with pytest.raises(AssertionError, match=f"leak in the {where}"):
        CHECKS["leaks"].run(Subject(game, way=way))


class DealsFaceUp(Hearts):
    def chance(self, state):
        return (request := super().chance(state)) and replace(request, secret=False)


class SaysNothingIsHidden(Hearts):
    hidden_cards = False


class MostPointsWin(Hearts):
    def play(self, state, seat, move, step):
        super().play(state, seat, move, step)
        if state.status == "finished":
            totals = state.totals(4)
            step.emit(Finished((totals.index(max(totals)),)))


class CannotGoOn(Hearts):
    ends_when_seat_leaves = False


class ChangesStateInPlay(Hearts):
    def play(self, state, seat, move, step):
        super().play(state, seat, move, step)
        state.rolls[seat] = 1


class MiscountsScores(Hearts):
    def score_parts(self, state, fact):
        return super().score_parts(state, fact) * 2


class SharesAList(Hearts):
    def table(self, state, viewer):
        return replace(super().table(state, viewer), played=state.played)


class Speechless(Hearts):
    def phrase(self, fact, names):
        return None


@pytest.mark.parametrize(
    ("game", "check", "said"),
    [
        (DealsFaceUp, "leaks", "Nothing could be checked"),
        (SaysNothingIsHidden, "nothing-hidden", "A draw is `secret`"),
        (MostPointsWin, "table-sizes", "the lowest should win"),
        (CannotGoOn, "resigning", "must implement `leave`, or set `ends_when_seat_leaves`"),
        (ChangesStateInPlay, "stored-events", "must change in `evolve` alone"),
        (MiscountsScores, "scores", "its `score_parts` add up to"),
        (SharesAList, "views-are-copies", "A view holds the state's own"),
        (Speechless, "sentences", "`phrase` has no words"),
    ],
)
def test_a_failure_says_what_is_wrong_and_in_which_game(game, check, said):
    [outcome] = run_checks(game, None, only=[check])
    assert said in outcome.failure
    assert "In a game of 4 seats, dealt by the server" in outcome.failure
