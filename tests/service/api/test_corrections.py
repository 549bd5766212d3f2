import json

import pytest

from tests.support.scorekeeper import enter, script
from tests.support.server import ok, refused

SHEET = script(seats=2, rounds=1, seed=3)


def correct(game, *edits, key=None, **params):
    return game.referee.post(f"{game.path}/corrections", {"edits": edits, "reason": "A typing slip"}, key, **params)


def swapped(bodies, seat, one, other):
    """The entries of a scorekeeper who had those two cards of a seat the wrong way round."""
    change = {one: other, other: one}

    def swap(body):
        move = dict(body["move"])
        if "card" in move:
            move["card"] = change.get(move["card"], move["card"])
        if "cards" in move:
            move["cards"] = [change.get(card, card) for card in move["cards"]]
        return body | {"move": move}

    return [swap(body) if body["seat"] == seat else body for body in bodies]


def slip():
    """A card of seat 0's first water, and one of its rank that comes much later."""
    revealed = [card for body in SHEET.bodies if body["seat"] == 0 for card in body["move"].get("cards", ())]
    plain = [card for card in revealed if card != "JOKER"]
    return next((card, twin) for card in plain[4:8] for twin in plain[30:] if twin[:-1] == card[:-1])


def standing_moves(game):
    return [event for event in game.events() if event["type"] == "move" and not event["undone"]]


def test_a_card_mistyped_forty_moves_ago_is_renamed_and_later_moves_keep_their_authors_and_times(app):
    real, typed = slip()
    game = SHEET.start(app)
    for number, body in enumerate(swapped(SHEET.bodies[:42], 0, real, typed)):
        ok(game.seats[body["seat"]].post(f"{game.path}/moves", body | {"client_id": f"m{number}"}))
    before = standing_moves(game)
    answer = ok(correct(game, {"version": 2, "replace": SHEET.bodies[0]["move"]}, key="k"))
    after = standing_moves(game)
    assert [event["move"] for event in after] == [body["move"] for body in SHEET.bodies[:42]]
    for field in ("actor", "recorded_at", "client_id"):
        assert [event[field] for event in after[1:]] == [event[field] for event in before[1:]]
    assert (after[0]["actor"], [event["replays"] for event in after]) == ("referee", list(range(2, 44)))
    assert answer["changed"] == [
        event["version"] for event in before if typed in json.dumps(event["move"]) and event["seat"] == 0
    ]
    assert ok(correct(game, {"version": 2, "replace": SHEET.bodies[0]["move"]}, key="k")) == answer
    assert enter(game, SHEET.bodies[42:])["view"]["scores"] == SHEET.scores
    assert ok(game.referee.get(f"{game.path}/audit"))["ok"]


def test_after_the_end_one_edit_puts_both_of_two_confused_cards_right(app):
    game = SHEET.start(app)
    enter(game, swapped(SHEET.bodies, 0, *slip()))
    assert ok(correct(game, {"version": 2, "replace": SHEET.bodies[0]}))["view"]["status"] == "finished"
    assert [event["move"] for event in standing_moves(game)] == [body["move"] for body in SHEET.bodies]


@pytest.fixture
def short(app):
    """Versions 2 and 3 deal; Ana wastes the 8♦ (4) and puts the 3♣ on Bo's 2♥ (5); Bo is penalised (6)."""
    game = app.new_game(dealing="table")
    enter(
        game,
        [
            {"move": {"type": "reveal", "cards": ["6S", "KS", "4H", "JS", "8D", "8C", "3C", "10H"]}},
            {"move": {"type": "reveal", "cards": ["7S", "9C", "JD", "2H", "7H", "JS", "KC", "8D"]}},
            {"move": {"type": "waste", "card": "8D"}},
            {"move": {"type": "play", "card": "3C", "from": "water", "target": 1, "camp": 3}},
        ],
    )
    ok(game.command(game.referee, "adjustments", seat=1, points=-1, reason="Late"))
    return game


def test_a_dry_run_shows_the_change_in_score(short):
    played = {"type": "play", "card": "8D", "from": "water", "target": 1, "camp": 0}
    response = correct(short, {"version": 4, "replace": played}, dry_run=True)
    answer = ok(response)
    assert (response.status_code, answer["standing_before"], answer["standing"]) == (200, [-1, -1], [2, -1])
    assert short.view()["version"] == 6


def test_a_dry_run_after_the_end_shows_the_change_in_the_totals(app):
    game = SHEET.entered(app)
    last = [e for e in game.events() if e["move"]["type"] == "play" and e["move"]["from"] == "water"][-1]
    later = [e["version"] for e in game.events()[last["version"] :] if e["move"]["type"] == "play"]
    waste = {"version": last["version"], "replace": {"type": "waste", "card": last["move"]["card"]}}
    answer = ok(correct(game, waste, *({"version": version, "drop": True} for version in later), dry_run=True))
    lost = [e["facts"][0]["points"] + 2 for e in game.events() if e["version"] in (last["version"], *later)]
    assert answer["score_change"][last["seat"]] == -sum(lost)
    assert game.view()["scores"] == answer["scores_before"] == SHEET.scores


@pytest.mark.parametrize("dry_run", [True, False])
def test_the_first_move_that_no_longer_works_is_named_and_nothing_changes(short, dry_run):
    before = short.view()
    deal = {"type": "reveal", "cards": ["6S", "KS", "4H", "JS", "8D", "8C", "5C", "10H"]}
    response = correct(short, {"version": 2, "replace": deal}, dry_run=dry_run)
    assert (*refused(response), response.json()["version"]) == (422, "rank_not_adjacent", 5)
    assert short.view() == before


def test_entries_can_be_inserted_and_dropped_while_the_game_is_paused(short):
    ok(short.command(short.referee, "pause"))
    forgotten = {"seat": 0, "move": {"type": "waste", "card": "10H"}}
    view = ok(correct(short, {"version": 4, "drop": True}, {"version": 5, "insert_before": forgotten}))["view"]
    ana = view["table"]["seats"][0]
    assert (view["status"], view["scores"], ana["water"], ana["waste"]) == ("paused", [0, -1], ["8D", "8C"], ["10H"])
    assert table_of(short.undo(6)["view"]) == table_of(short.view(at_version=6))


def table_of(view):
    return view["table"], view["scores"]


def test_a_removal_by_vote_is_played_again_with_its_votes(app):
    game = script(seats=3).entered(app, 4)
    ok(game.command(game.referee, "removals", seat=2, reason="Left the room"))
    for seat in (0, 1):
        ok(game.command(game.seats[seat], "proposals/6/votes", accept=True))
    assert ok(correct(game, {"version": 5, "drop": True}))["view"]["left"] == [2]
    assert ok(game.referee.get(f"{game.path}/audit"))["ok"]


def test_what_cannot_be_corrected(app, short):
    assert refused(correct(short, {"version": 1, "drop": True})) == (422, "not_an_entry")
    assert refused(correct(short, {"version": 99, "drop": True})) == (422, "not_an_entry")
    assert refused(correct(short, {"version": 4})) == (400, "invalid_field")
    assert refused(correct(short, {"version": 4, "replace": {"type": "waste"}})) == (400, "invalid_field")
    timed = {"move": {"type": "waste", "card": "8C"}, "played_at": "2026-01-01T00:00:00Z"}
    assert refused(correct(short, {"version": 4, "replace": timed})) == (400, "invalid_field")
    dealt = app.new_game()
    dealt.play(1)
    assert refused(correct(dealt, {"version": 2, "drop": True})) == (422, "not_a_table_game")


def test_seats_can_neither_undo_a_correction_nor_restore_one(short):
    last = ok(correct(short, {"version": 4, "drop": True}))["version"]
    assert refused(short.command(short.seats[0], "undo", to_version=3, reason="r")) == (422, "referee_only")
    short.undo(3)
    assert refused(short.command(short.seats[0], "undo", to_version=last - 1, reason="r")) == (422, "referee_only")
