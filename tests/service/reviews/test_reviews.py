"""A review over HTTP: who gets it, how it is kept, and what a referee's preview shows."""

import json

import msgspec
import psycopg
import pytest

from domain.match.review.game import review_game
from domain.record.verify import verify_record
from domain.registry import GAMES
from tests.support.reviews import review_of
from tests.support.scorekeeper import script
from tests.support.server import Game, ok, refused
from tests.support.watching import eventually

LEARNT = "learnt from simulated play"
DEAL = ["6S KS 4H JS 8D 6C 3C 5H", "7S 9H JD 2H 7H JS KC 8D"]


def resigned(app, players=2, moves=4):
    game = app.new_game(players=players)
    game.play(moves)
    ok(game.command(game.seats[0], "resign"))
    return game


def row(database, game, columns="body IS NOT NULL"):
    return database.execute(f"SELECT {columns} FROM reviews WHERE game = %s", [game.id]).fetchone()


def looks(game):
    return sorted((each["actor"], each["seat"]) for each in ok(game.referee.get(f"{game.path}/looks"))["looks"])


def tried(game, client, name, **body):
    return ok(client.post(f"{game.path}/{name}", body, dry_run=True))


def test_a_review_adds_up_to_the_result_and_is_the_one_that_the_record_gives(app):
    game = script().entered(app)
    review, winners = review_of(game), game.view()["winners"]
    assert [each["version"] for each in review["events"]] == list(range(1, game.view()["version"] + 1))
    for seat, each in enumerate(review["seats"]):
        win = (seat in winners) / len(winners)
        assert review["start"][seat] + each["luck"] + each["play"] == pytest.approx(win)
    assert LEARNT in review["notes"][0]
    checked = verify_record(game.record().splitlines()).checked
    assert review == json.loads(msgspec.json.encode(review_game(checked.match.rules, checked.events)))
    assert refused(app.server.admin.new_key("app").get(f"{game.path}/review")) == (404, "game_not_found")


def test_it_is_kept_by_hash_and_model_and_dropped_by_an_undo(app, database):
    game = resigned(app)
    assert row(database, game) == (False,)
    review = review_of(game)
    marked = "UPDATE reviews SET body = '{\"kept\": true}' WHERE game = %s"
    for change in ("model = 'older'", "hash = 'other'"):
        database.execute(marked, [game.id])
        assert review_of(game) == {"kept": True}
        database.execute(f"UPDATE reviews SET {change} WHERE game = %s", [game.id])
        assert review_of(game) == review

    game.undo(3)
    assert row(database, game) is None
    assert refused(game.spectator.get(f"{game.path}/review")) == (403, "forbidden")
    ok(game.command(game.seats[1], "resign"))
    again = review_of(game)
    assert (review["events"][-1]["win_chance"], again["events"][-1]["win_chance"]) == ([0, 1], [1, 0])
    assert [each["version"] for each in again["events"] if each["undone"]] == [4, 5, 6]


def test_a_review_that_is_not_ready_is_202_and_holds_up_no_move(app, server):
    game = resigned(app)
    with psycopg.connect(server.database_url) as holder:
        holder.execute("SELECT FROM reviews WHERE game = %s FOR UPDATE", [game.id])
        waiting = game.spectator.get(f"{game.path}/review")
        assert (waiting.status_code, waiting.headers["retry-after"]) == (202, "1")
        assert resigned(app).view()["status"] == "finished"
    assert len(review_of(game)["events"]) == 6


def test_in_play_only_the_referee_gets_a_chance_and_hidden_cards_make_it_a_look(app):
    game, other = app.new_game("immunowars"), app.new_game("immunowars")
    for client in (*game.seats, game.spectator):
        assert refused(client.get(f"{game.path}/review")) == (403, "forbidden")
    review_of(game, app)
    assert looks(game) == []
    assert sum(review_of(game, game.referee)["events"][-1]["win_chance"]) == pytest.approx(1)
    assert looks(game) == [("referee", 0), ("referee", 1)]

    other.play(2)
    assert "win_chances" not in tried(other, other.seats[0], "undo", to_version=1, reason="a slip")
    assert "win_chances" not in tried(other, other.referee, "pause")
    assert looks(other) == []
    assert tried(other, other.referee, "undo", to_version=1, reason="a slip")["win_chances"]["looked"] is True
    assert looks(other) == [("referee", 0), ("referee", 1)]


def test_a_preview_gives_the_chances_that_the_command_then_leads_to(app):
    game = app.new_game(dealing="table")
    for cards in DEAL:
        ok(game.command(game.referee, "moves", move={"type": "reveal", "cards": cards.split()}))
    five, six = ({"type": "play", "card": card, "from": "water", "target": 1, "camp": 1} for card in ("5H", "6C"))
    assert "win_chances" not in tried(game, game.referee, "moves", move=six | {"camp": 0})
    previews = {}
    for name, body in [
        ("moves", {"move": five, "waiver": "Noticed late"}),
        ("corrections", {"edits": [{"version": 4, "replace": six | {"card": "8D", "camp": 0}}], "reason": "Misheard"}),
        ("undo", {"to_version": 3, "reason": "Start again"}),
        ("moves/batch", {"moves": [{"move": five, "waiver": "Noticed late"}, {"move": six}]}),
    ]:
        before, preview = game.view()["version"], tried(game, game.referee, name, **body)["win_chances"]
        made = ok(game.command(game.referee, name, **body))
        assert "win_chances" not in made
        assert (LEARNT in preview["note"], preview["looked"]) == (True, False)
        assert preview["before"] != preview["after"]
        previews[made["version"]] = preview
        # A review leaves out what was later undone, so it is asked for at each step.
        chances = [each["win_chance"] for each in review_of(game, game.referee)["events"]]
        assert preview["after"] == pytest.approx(chances[-1], abs=1e-5)
        assert preview["before"] == previews.get(before, {"after": preview["before"]})["after"]
    assert looks(game) == []


def test_games_with_people_are_reviewed_ahead_of_time_and_again_after_a_rebuild(start_server):
    server = start_server(review_share=1, bot_pace_s=3600)
    app, bot = server.admin.new_key("app"), {"id": "bot-1", "name": "A bot", "bot": "greedy"}
    people, damaged, mixed = resigned(app), app.new_game(), resigned(app, ["Ana", bot], moves=0)
    bots = app.new_game(players=[bot, bot | {"id": "bot-2"}])
    ok(bots.command(bots.referee, "finish", reason="time"))
    with psycopg.connect(server.database_url, autocommit=True) as database:
        with database.transaction():  # as if three servers had died at it
            database.execute(
                "INSERT INTO reviews (game, kind, version, queued, attempts) VALUES (%s, 'immunity', 1, 0, 3)",
                [damaged.id],
            )

        def none_waits():
            return database.execute("SELECT count(*) FROM reviews WHERE model = ''").fetchone() == (0,)

        eventually(none_waits, "the reviews", timeout_s=180)
        assert [row(database, game) for game in (people, mixed, bots, damaged)] == [(True,), (True,), None, (False,)]
        made = row(database, people, "body")
        database.execute("UPDATE reviews SET model = 'older', body = 'stale' WHERE game = %s", [people.id])
        eventually(lambda: row(database, people, "body") == made, "another model's review to be replaced")

        server.stop()
        database.execute("UPDATE reviews SET body = 'damaged'")
        rebuilt = server.run("rebuild", "--reviews", "--processes", 1)
        assert "Reviewed 2 games." in rebuilt.stdout, rebuilt.stderr
        assert (row(database, people, "body"), row(database, damaged)) == (made, None)


@pytest.mark.parametrize("name", GAMES)
def test_a_result_alone_is_reviewed_previewed_and_audited_also_when_it_is_void(app, name):
    winners = [0, 1, 2] if GAMES[name].cooperative else [1]
    entered = ok(
        app.post("/v1/results", {"game": name, "players": list("ABC"), "scores": [1, 5, 2], "winners": winners})
    )
    game = Game(app, entered | {"seat_tokens": [], "referee_token": None, "spectator_token": None})
    won = [float(seat in winners) for seat in range(3)]
    assert review_of(game, app)["events"][-1]["win_chance"] == won
    ok(game.command(app, "void", reason="Entered twice"))
    assert "The game has no result" in " ".join(review_of(game, app)["notes"])
    assert tried(game, app, "undo", to_version=2, reason="It was not")["win_chances"]["after"] == won
    assert ok(app.get(f"{game.path}/audit"))["problems"] == []


def test_a_game_with_a_clock_a_waiver_a_correction_and_a_void_is_reviewed_and_audited(app):
    game = app.new_game(dealing="table", turn_s=3600)
    for cards in DEAL:
        ok(game.command(game.referee, "moves", move={"type": "reveal", "cards": cards.split()}))
    five = {"type": "play", "card": "5H", "from": "water", "target": 1, "camp": 1}
    ok(game.command(game.referee, "moves", move=five, waiver="Noticed late"))
    ok(game.command(game.referee, "pause"))
    redealt = {"type": "reveal", "cards": DEAL[1].replace("KC", "QC").split()}
    ok(game.command(game.referee, "corrections", edits=[{"version": 3, "replace": redealt}], reason="Misheard"))
    voided = ok(game.command(game.referee, "void", reason="Wrong pack"))["version"]
    assert [each["version"] for each in review_of(game)["events"] if each["undone"]] == [3, 4]
    game.undo(voided - 1)  # which saves a snapshot, for the audit to hold against the log
    audit = ok(app.get(f"{game.path}/audit"))
    assert (audit["problems"], [each["undone"] for each in audit["waivers"]]) == ([], [True, False])
