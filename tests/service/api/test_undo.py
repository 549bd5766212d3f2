from tests.support.scorekeeper import enter, script
from tests.support.server import ok, refused

TABLE = ("status", "table", "scores", "round_scores", "winners", "to_act", "chance", "legal_moves")


def table(view):
    return {field: view[field] for field in TABLE}


def vote(game, seat, proposal, accept=True):
    return game.command(game.seats[seat], f"proposals/{proposal}/votes", accept=accept)


def propose(game, seat, to_version, reason="I tapped the wrong card"):
    return game.command(game.seats[seat], "undo", to_version=to_version, reason=reason)


def test_the_referee_undoes_across_a_rounds_end_and_the_games_end_and_play_goes_on(app):
    sheet = script(seats=2, rounds=2)
    game = sheet.entered(app)
    last = len(sheet.bodies) + 1
    [round_end, _] = [e["version"] for e in game.events() if any(f["type"] == "round_scored" for f in e["facts"])]
    for version in (last - 1, round_end, round_end - 1, 1, last, 40):
        assert table(game.undo(version)["view"]) == table(game.view(game.referee, at_version=version))
    view = enter(game, sheet.bodies[39:])["view"]
    assert (view["status"], view["scores"]) == ("finished", sheet.scores)
    assert ok(game.referee.get(f"{game.path}/audit"))["ok"]


def test_undone_moves_stay_in_the_log_with_who_and_why_and_can_be_restored(app):
    game = app.new_game()
    game.play(4)
    before = game.view()
    undo = ok(game.command(game.referee, "undo", to_version=3, reason="Played out of order"))
    assert undo["facts"] == [{"type": "undone", "to_version": 3, "voids": [4, 5], "restores": []}]
    events = game.events()
    assert [event["undone"] for event in events] == [False, False, False, True, True, False]
    assert events[3]["undone_by"] == {
        "version": 6,
        "actor": "referee",
        "actor_name": None,
        "reason": "Played out of order",
    }
    game.play(1)
    assert game.undo(5)["facts"] == [{"type": "undone", "to_version": 5, "voids": [7], "restores": [4, 5]}]
    assert [event["version"] for event in game.events() if event["undone"]] == [7]
    assert table(game.view()) == table(before)
    assert refused(game.command(game.referee, "undo", to_version=8, reason="r")) == (422, "nothing_to_undo")
    assert refused(game.command(game.referee, "undo", to_version=9, reason="r")) == (422, "no_such_version")


def test_the_same_moves_after_an_undo_deal_the_same_cards(app):
    game = app.new_game()
    first = [answer["facts"] for answer in game.play(25)]
    game.undo(1)
    assert [answer["facts"] for answer in game.play(25)] == first
    assert any(fact["type"] == "drawn" for facts in first for fact in facts)


def test_a_reopened_game_is_dealt_afresh_from_a_new_seed(app):
    game = app.new_game()
    commitment = game.view()["commitment"]
    first = [answer["facts"] for answer in game.play(25)]
    ok(game.command(game.referee, "abandon", reason="Closing time"))
    assert game.undo(1)["view"]["commitment"] != commitment
    assert [answer["facts"] for answer in game.play(25)] != first
    assert ok(game.referee.get(f"{game.path}/audit"))["ok"]


def test_a_seats_undo_needs_every_other_seat(app):
    game = app.new_game(players=3)
    start = game.view()
    game.play(2)
    response = propose(game, 0, 1)
    assert (response.status_code, response.json()["proposal"]) == (202, 4)
    assert refused(propose(game, 0, 2)) == (422, "proposal_open")
    assert refused(vote(game, 0, 4)) == (422, "not_a_voter")
    [open_one] = ok(vote(game, 1, 4))["view"]["proposals"]
    assert (open_one["reason"], open_one["accepted"], open_one["waiting"]) == ("I tapped the wrong card", [1], [2])
    assert refused(vote(game, 1, 4)) == (422, "already_voted")
    assert table(game.view()) != table(start)
    ok(vote(game, 2, 4))
    assert (table(game.view()), game.view()["proposals"]) == (table(start), [])
    undone_by = game.events()[1]["undone_by"]
    assert (undone_by["version"], undone_by["actor"], undone_by["reason"]) == (6, "seat:0", "I tapped the wrong card")


def test_a_proposal_falls_to_one_vote_against_a_withdrawal_or_further_play(app):
    game = app.new_game(players=3)
    game.play(1)
    for end, fate in (
        (lambda number: ok(vote(game, 1, number, accept=False)), "was rejected"),
        (lambda number: ok(vote(game, 0, number, accept=False)), "was rejected"),
        (lambda number: game.play(1), "lapsed"),
    ):
        number = ok(propose(game, 0, 1))["proposal"]
        end(number)
        late = vote(game, 2, number)
        assert refused(late) == (422, "proposal_not_open")
        assert f"{fate} at version {number + 1}" in late.json()["detail"]
    assert not any(event["undone"] for event in game.events())


def test_a_seat_that_resigned_has_no_vote_and_the_last_rival_wins(app):
    game = app.new_game(players=3)
    ok(game.command(game.seats[2], "resign"))
    assert refused(game.command(game.seats[2], "resign")) == (422, "seat_left")
    game.play(1)
    ok(vote(game, 1, ok(propose(game, 0, 2))["proposal"]))
    assert game.events()[2]["undone"]
    view = ok(game.command(game.seats[0], "resign"))["view"]
    assert (view["status"], view["winners"], view["left"]) == ("finished", [1], [2, 0])
    assert ok(propose(game, 1, 1))["view"]["proposals"][0]["waiting"] == [0, 2]  # a result needs everyone


def test_seats_cannot_vote_away_the_referees_adjustment(app):
    game = app.new_game()
    game.play(1)
    ok(game.command(game.referee, "adjustments", seat=0, points=-5, reason="Marked cards"))
    assert refused(propose(game, 0, 1)) == (422, "referee_only")
    game.undo(2)
    assert refused(propose(game, 0, 3)) == (422, "referee_only")  # nor bring it back


def test_an_adjustment_after_the_end_can_change_the_winner(app):
    game = script().entered(app)
    [winner] = script().winners
    lead = abs(script().scores[0] - script().scores[1])
    tied = ok(game.command(game.referee, "adjustments", seat=winner, points=-lead, reason="A penalty"))["view"]
    assert (tied["winners"], tied["scores"][0]) == ([0, 1], tied["scores"][1])
    assert ok(app.get("/v1/games"))["games"][0]["winners"] == [0, 1]
    assert game.undo(tied["version"] - 1)["view"]["winners"] == [winner]


def test_a_paused_game_takes_no_moves_and_stays_paused_through_an_undo(app):
    game = app.new_game()
    seat, move = game.next_move()
    game.play(1)
    assert ok(game.command(game.referee, "pause"))["view"]["status"] == "paused"
    assert game.undo(1)["view"]["status"] == "paused"
    assert refused(game.move(seat, move)) == (422, "game_paused")
    assert game.view(game.seats[seat])["legal_moves"] == []
    ok(game.command(game.referee, "resume"))
    assert refused(game.command(game.referee, "resume")) == (422, "game_not_paused")
    ok(game.move(seat, move))


def test_a_ruling_is_attached_to_a_version_and_outlives_an_undo(app):
    game = app.new_game()
    game.play(1)
    ok(game.command(game.referee, "rulings", version=2, reason="The card had left the hand."))
    game.undo(1)
    ruling = game.events()[2]
    assert (ruling["move"]["about_version"], ruling["reason"], ruling["undone"]) == (
        2,
        "The card had left the hand.",
        False,
    )


def test_a_removal_needs_all_the_others_and_outlives_its_targets_moves(app):
    game = app.new_game(players=3)
    number = ok(game.command(game.referee, "removals", seat=0, reason="Insults"))["proposal"]
    game.play(1)
    assert refused(vote(game, 0, number, accept=False)) == (422, "not_a_voter")
    ok(vote(game, 1, number))
    view = ok(vote(game, 2, number))["view"]
    assert (view["left"], view["to_act"]) == ([0], [1])


def test_refused_moves_are_kept_for_the_referee_and_bounded(app):
    game = app.new_game()
    assert refused(game.move(1, {"type": "end_turn"}))[1] == "not_your_turn"
    for _ in range(105):
        game.move(0, {"type": "end_turn"})
    game.seats[1].post(f"{game.path}/moves", {"move": {"type": "end_turn"}}, dry_run=True)
    kept = ok(game.referee.get(f"{game.path}/refusals"))["refusals"]
    assert [(each["seat"], each["code"]) for each in kept] == [(1, "not_your_turn")] + [(0, "water_remaining")] * 100
    assert (kept[0]["move"], kept[0]["version"], len(game.events())) == ({"type": "end_turn"}, 1, 1)
    assert (kept[0]["detail"], kept[0]["values"]) == ("It is seat 0's turn.", {"seat": 0})
