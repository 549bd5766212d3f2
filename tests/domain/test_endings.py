"""How a game ends: by its rules, by leaving, at time, or void."""

import pytest

from domain.match import commands
from domain.match.events import tag_of
from domain.record.versions import format_version
from domain.registry import GAMES
from tests.domain.domination import given as domination
from tests.domain.immunity import given as immunity
from tests.support.cards import starter_set
from tests.support.tables import Table

FINISH, VOID = {"type": "finish"}, {"type": "void"}


def with_starter_set(name, seats):
    return Table(name, seats, card_set=starter_set(GAMES[name]))


def forfeit(seat):
    return {"type": "forfeit", "target": seat}


def vote(game, seat, accept=True):
    return game.do(seat, {"type": "vote", "proposal": game.view().proposals[0].id, "accept": accept})


def result(game):
    view = game.view()
    return view.status, view.ended, view.scores, view.winners


def test_a_game_in_play_has_not_ended_and_one_that_a_seat_left_earlier_is_played_out():
    game = Table("immunity", 3, options={"rounds": 1})
    game.do(2, {"type": "resign"})
    assert game.view().ended is None
    assert game.play_out("greedy").view().ended == "played_out"
    assert format_version(game.events) == 1


def test_time_scores_immunitys_round_as_it_lies():
    game = immunity.immunity()
    game.play("8H", target=1, camp=0)
    game.waste("JH")
    game.do(None, FINISH)
    assert result(game) == ("finished", "time", [1 - 2, 0], (1,))
    assert game.sentence() == "The referee called time. Round 1 was scored: Ana -1, Bo 0. Bo won the game."
    game.do(None, {"type": "adjustment", "target": 0, "points": 2})
    assert result(game) == ("finished", "time", [1, 0], (0,))


def test_time_scores_dominations_piles_as_they_lie():
    game = domination.domination("2S 3S 4S 2H", "3H 5S", "2D")
    game.do(None, FINISH)
    assert result(game) == ("finished", "time", [3 + 2, 2, 1], (0,))


def test_cards_carried_into_a_round_that_was_never_dealt_do_not_score_again():
    game = domination.domination("2S 3S 4S", "3H", "2D", pack="9C")
    game.finish_round()
    assert game.table.round == 2
    game.do(None, FINISH)
    assert game.view().round_scores == [(3, 1, 1)]
    assert game.rules.standing(game.state) == [3, 1, 1]


def test_at_time_the_living_seats_with_most_hp_win_immunowars():
    game = with_starter_set("immunowars", 4)
    for board, hp in zip(game.state.boards, (7, 9, 9, 12), strict=True):
        board.hp = hp
    game.do(None, forfeit(3))
    game.do(None, FINISH)
    assert result(game) == ("finished", "time", [7, 9, 9, 0], (1, 2))


def test_a_team_that_has_not_won_by_time_has_lost():
    game = with_starter_set("immunomon", 2)
    game.do(None, FINISH)
    assert (game.view().ended, game.view().winners) == ("time", ())


def test_two_no_shows_forfeit_with_no_vote():
    game = Table("domination", 3)
    game.do(None, forfeit(1))
    assert game.sentence().startswith("Bo forfeited the game.")
    assert game.refusal(None, forfeit(1)) == "seat_left"
    assert game.refusal(None, forfeit(3)) == "no_such_seat"
    assert game.refusal(0, forfeit(2)) == "wrong_actor"
    game.do(None, forfeit(2))
    assert result(game) == ("finished", "forfeit", [0, 0, 0], (0,))


def test_immunomon_asks_the_seats_that_are_present():
    game = with_starter_set("immunomon", 4)
    game.do(None, forfeit(3))
    assert game.view().proposals[0].waiting == [0, 1, 2]
    assert game.refusal(None, forfeit(3)) == "proposal_open"
    game.do(None, forfeit(2))
    assert game.sentence() == "Proposal 2 lapsed. The referee proposed a forfeit by Cy and Di."
    vote(game, 0)
    assert game.view().left == []
    vote(game, 1)
    assert game.view().left == [2, 3]
    assert game.refusal(0, {"type": "propose_undo", "to_version": 1}) == "referee_only"


def test_one_who_is_present_can_refuse_a_forfeit_in_immunomon():
    game = with_starter_set("immunomon", 2)
    game.do(None, forfeit(1))
    vote(game, 0, accept=False)
    assert (game.view().left, game.view().proposals) == ([], [])


def test_void_keeps_how_a_game_ended_and_an_undo_takes_it_back():
    game = Table("immunity", 2, dealing="table")
    game.do(1, {"type": "resign"})
    game.do(None, VOID)
    assert (*result(game), game.view().voided) == ("abandoned", "resignation", [0, 0], (), True)
    assert game.refusal(None, VOID) == "game_voided"
    game.do(None, {"type": "undo", "to_version": 2})
    assert (*result(game), game.view().voided) == ("finished", "resignation", [0, 0], (0,), False)


@pytest.mark.parametrize("command", [FINISH, VOID, forfeit(1)], ids=lambda command: command["type"])
def test_only_the_referee_undoes_an_ending_and_its_record_is_format_2_even_then(command):
    game = Table("immunity", 3)
    game.do(None, command)
    assert game.refusal(0, {"type": "propose_undo", "to_version": 1}) == "referee_only"
    game.do(None, {"type": "undo", "to_version": 1})
    assert (game.view().status, game.view().ended, game.view().left) == ("playing", None, [])
    assert format_version(game.events) == 2


def test_the_commands_of_record_format_1_are_those_of_the_first_release():
    assert {tag_of(kind) for kind in commands.COMMANDS if kind.record_format == 1} == {
        *("create", "undo", "correction", "propose_undo", "propose_removal", "propose_house_rules", "vote", "resign"),
        *("pause", "resume", "ruling", "adjustment", "abandon", "replace_token", "erasure"),
    }
