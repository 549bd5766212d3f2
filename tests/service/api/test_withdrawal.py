"""The referee takes back a proposal of their own."""

from tests.support.server import ok, refused


def test_a_wrong_removal_is_withdrawn_and_the_right_one_goes_through(app):
    game = app.new_game(players=3)
    wrong = ok(game.command(game.referee, "removals", seat=1, reason="gone home"))["proposal"]
    assert refused(game.command(game.referee, "removals", seat=2, reason="gone home")) == (422, "proposal_open")

    ok(game.command(game.referee, f"proposals/{wrong}/votes", accept=False))

    assert game.events()[-1]["sentence"] == "The referee withdrew proposal 2."
    assert refused(game.command(game.referee, f"proposals/{wrong}/votes", accept=False)) == (422, "proposal_not_open")
    right = ok(game.command(game.referee, "removals", seat=2, reason="gone home"))["proposal"]
    for seat in (0, 1):
        ok(game.command(game.seats[seat], f"proposals/{right}/votes", accept=True))
    assert game.view()["left"] == [2]
    assert ok(game.referee.get(f"{game.path}/audit"))["ok"]


def test_the_referee_neither_withdraws_nor_accepts_a_seats_proposal(app):
    game = app.new_game()
    game.play(1)
    votes = f"proposals/{ok(game.command(game.seats[0], 'undo', to_version=1, reason='a slip'))['proposal']}/votes"
    assert refused(game.command(game.referee, votes, accept=False)) == (422, "not_a_voter")
    assert refused(game.command(game.referee, votes, accept=True)) == (403, "forbidden")
    assert refused(game.command(game.spectator, votes, accept=False)) == (403, "forbidden")
    assert len(game.view()["proposals"]) == 1
