"""The suite's own checks, run on games that are broken on purpose."""

import pytest

from tests.conformance.bluff import Ask, Bluff, BluffTable, Buried
from tests.conformance.candidates import Candidates
from tests.conformance.playthroughs import check_cards, played
from tests.conformance.test_legal_moves import check_legal_moves
from tests.conformance.twins import check_no_leak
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
