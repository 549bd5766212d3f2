"""What card impact and the other statistics must leave out, and say so."""

from domain.immunowars.facts import SetAside
from domain.match import commands
from domain.match.facts import Drawn
from domain.match.moves import Reveal
from tests.support.tables import Table


def draws_in(events):
    return sum(isinstance(fact, Drawn) for event in events for fact in event.facts)


def test_a_game_entered_twice_counts_once_but_each_app_counts_its_own(log):
    other_app = "11111111-1111-4111-8111-111111111111"
    log.short_game(seed=1)
    log.short_game(["Di", "Ed"], seed=1, app=other_app)
    log.short_game(seed=2)
    log.catch_up()
    everyone, own = log.ask("immunity/immunity-rate"), log.ask("immunity/immunity-rate", other_app)
    assert (everyone.games, everyone.excluded["duplicate_games"], everyone.rows["seat_turns"][0]) == (2, 1, 2 * 48)
    assert (own.games, own.excluded["duplicate_games"]) == (1, 0)


def test_games_that_ended_before_any_card_are_not_taken_for_one(log):
    for _ in range(2):
        log.start(dealing="table").command(commands.Resign(), seat=0)
    log.catch_up()
    assert log.ask("immunity/endings").games == 2


def test_a_game_with_an_unnamed_draw_is_left_out_of_card_impact_alone(log):
    game = log.start("immunomon", 2, dealing="table")
    while not game.rules.chance(game.match.state):
        game.play(1)
    game.do(game.rules.chance(game.match.state).seat, Reveal(("?",)))
    game.command(commands.Resign(), seat=0).command(commands.Resign(), seat=1)
    assert game.match.status == "finished"
    log.catch_up()
    impact = log.ask("immunomon/card-impact")
    assert (impact.games, impact.rows.height, impact.excluded["games_with_unnamed_draws"]) == (0, 0, 1)
    assert log.ask("immunomon/game-length").games == 1


def test_peeked_cards_are_counted_as_left_out(log):
    peeks = 0
    while not peeks:
        events = log.start("immunowars", 3).play().save().events
        peeks += sum(isinstance(fact, Drawn) and fact.to == "peek" for event in events for fact in event.facts)
    log.catch_up()
    answer = log.ask("immunowars/card-impact")
    assert answer.excluded["peeked_draws"] == peeks
    aside = sum(isinstance(fact, SetAside) for game in log.games for event in game.events for fact in event.facts)
    assert answer.rows["draws"].sum() == sum(draws_in(game.events) for game in log.games) - peeks - aside


def test_at_a_real_table_an_undo_shows_cards_and_a_correction_does_not(log):
    dealt = Table("immunity", 2, dealing="table", options={"rounds": 1}).play_out().events
    for rewind in (commands.Undo, commands.Correct):
        game = log.start(dealing="table", options={"rounds": 1}, tags=[rewind.__name__])
        for event in dealt[1:40]:
            game.do(event.seat, event.move)
        game.command(rewind(20))
        for event in dealt[20:]:
            game.do(event.seat, event.move)
        game.save()
    log.catch_up()
    assert log.ask("immunity/card-impact?tag=Undo").excluded["foreseen_draws"] == draws_in(dealt[20:40]) > 0
    assert log.ask("immunity/card-impact?tag=Correct").excluded["foreseen_draws"] == 0
    assert log.select("games", "tags, undos, corrections") == [(["Correct"], 0, 1), (["Undo"], 1, 0)]
