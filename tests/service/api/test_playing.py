import pytest

from tests.support.scorekeeper import enter, script
from tests.support.server import ok, refused

DEAL = [
    {"seat": 0, "move": {"type": "reveal", "cards": ["6S", "KS", "4H", "JS", "8D", "JOKER", "8C", "3C", "10H"]}},
    {"seat": 1, "move": {"type": "reveal", "cards": ["7S", "9C", "JD", "2H", "7H", "JS", "KC", "8D"]}},
]
EIGHT_ON_SEVEN = {"type": "play", "card": "8D", "from": "water", "target": 1, "camp": 0}


@pytest.fixture
def dealt(app):
    game = app.new_game(dealing="table")
    enter(game, DEAL)
    return game


def test_a_whole_game_entered_line_by_line_ends_as_it_did_at_the_table(app):
    sheet = script(seats=3, rounds=2)
    game = sheet.start(app)
    for version, body in enumerate(sheet.bodies, 2):
        answer = ok(game.referee.post(f"{game.path}/moves", body))
        assert answer["version"] == version
    view = answer["view"]
    assert (view["status"], view["scores"], view["winners"]) == ("finished", sheet.scores, sheet.winners)
    assert [sum(seat) for seat in zip(*view["round_scores"], strict=True)] == sheet.scores
    assert refused(game.move(0, {"type": "end_turn"})) == (422, "game_over")


def test_a_move_answers_with_its_receipt_facts_and_view(dealt):
    response = dealt.move(0, EIGHT_ON_SEVEN | {"card": " 8 ♦"}, client_id="p-1", played_at="2026-03-01T20:00:00+01:00")
    answer = ok(response)
    assert (response.status_code, answer["version"]) == (201, 4)
    assert answer["facts"] == [EIGHT_ON_SEVEN | {"type": "played", "seat": 0, "sideways": True, "points": 1}]
    ana, bo = answer["view"]["table"]["seats"]
    assert bo["camps"][0] == {"top": "8D", "sideways": True}
    assert (ana["water"], ana["waste"], ana["well"], ana["round_score"]) == (["8C", "3C", "10H"], ["JOKER"], 45, -1)
    event = dealt.events()[-1]
    assert (event["hash"], event["actor"], event["move"]) == (answer["hash"], "seat:0", EIGHT_ON_SEVEN)
    assert (event["client_id"], event["played_at"]) == ("p-1", "2026-03-01T19:00:00.000Z")
    assert event["sentence"] == "Ana put the 8♦ on Bo's first camp: 1 point."


def test_a_minimal_answer_has_no_view(dealt):
    minimal = {"Prefer": "return=minimal"}
    response = dealt.seats[0].request("POST", f"{dealt.path}/moves", minimal, json={"move": EIGHT_ON_SEVEN})
    assert ok(response).keys() == {"version", "hash", "facts"}


def test_a_table_says_what_must_be_reported_and_checks_each_card(app):
    game = app.new_game(dealing="table")
    assert game.view()["chance"] == {"kind": "card", "pile": "well", "seat": 0, "at_least": 8, "hidden": False}
    assert refused(game.move(0, {"type": "end_turn"})) == (422, "chance_pending")
    ok(game.move(0, {"type": "reveal", "cards": ["th", "2S"]}))
    assert game.view()["chance"]["at_least"] == 6
    again = game.move(0, {"type": "reveal", "cards": ["3S", "10♥"]})
    assert refused(again) == (422, "card_not_in_pile")
    assert "version 2" in again.json()["detail"]
    seven = ["3S", "4S", "5S", "6S", "7S", "8S", "9S"]
    assert refused(game.move(0, {"type": "reveal", "cards": seven})) == (422, "too_many_cards")
    assert game.view()["table"]["seats"][0]["well"] == 52


def test_a_scorekeeper_gets_the_moves_of_the_seat_to_act_and_may_leave_the_seat_out(dealt):
    assert EIGHT_ON_SEVEN in dealt.view(dealt.referee)["legal_moves"]
    assert dealt.view(dealt.referee, seat=1)["legal_moves"] == dealt.view()["legal_moves"] == []
    ok(dealt.referee.post(f"{dealt.path}/moves", {"move": EIGHT_ON_SEVEN}))
    assert [dealt.events()[-1][field] for field in ("seat", "actor")] == [0, "referee"]


def test_a_dry_run_changes_nothing_and_stops_before_the_deal(app):
    game = app.new_game()
    for card in game.view()["table"]["seats"][0]["water"]:
        ok(game.move(0, {"type": "waste", "card": card}))
    before = game.view()
    response = game.seats[0].post(f"{game.path}/moves", {"move": {"type": "end_turn"}}, dry_run=True)
    answer = ok(response)
    assert (response.status_code, answer["hash"]) == (200, None)
    assert [fact["type"] for fact in answer["facts"]] == ["turn_ended"]
    assert answer["view"]["table"]["seats"][0]["water"] == []
    assert game.view() == before


def test_a_batch_is_stored_whole_or_not_at_all(dealt):
    wastes = [{"move": {"type": "waste", "card": card}} for card in ("8D", "8C", "3C", "10H")]
    before = dealt.view()
    response = dealt.seats[0].post(f"{dealt.path}/moves/batch", {"moves": [*wastes[:2], wastes[0]]})
    assert (*refused(response), response.json()["index"]) == (422, "card_not_held", 2)
    response = dealt.seats[0].post(f"{dealt.path}/moves/batch", {"moves": [wastes[0], wastes[1] | {"seat": 1}]})
    assert (*refused(response), response.json()["index"]) == (403, "forbidden", 1)
    assert ok(dealt.seats[0].post(f"{dealt.path}/moves/batch", {"moves": wastes}, dry_run=True))["hashes"] == []
    assert dealt.view() == before
    answer = ok(dealt.seats[0].post(f"{dealt.path}/moves/batch", {"moves": wastes, "expected_version": 3}))
    assert (answer["version"], answer["hashes"]) == (7, [event["hash"] for event in dealt.events()[3:]])


def test_the_table_can_be_seen_at_any_version(app):
    game = app.new_game()
    views = [game.view()]
    for _ in range(12):
        game.play(1)
        views.append(game.view())
    assert [game.view(at_version=version) for version in range(1, 14)] == views
    assert refused(game.spectator.get(game.path, at_version=14)) == (404, "no_such_version")


def test_events_come_in_pages(dealt):
    first = ok(dealt.spectator.get(f"{dealt.path}/events", limit=2))
    last = ok(dealt.spectator.get(f"{dealt.path}/events", limit=2, after=first["next"]))
    assert [[event["version"] for event in page["events"]] for page in (first, last)] == [[1, 2], [3]]
    assert last["next"] is None


def test_a_score_breaks_down_into_its_events(dealt):
    ok(dealt.move(0, EIGHT_ON_SEVEN))
    ok(dealt.move(0, {"type": "waste", "card": "3C"}))
    ok(dealt.move(0, {"type": "waste", "card": "8C"}))
    dealt.undo(5)
    ok(dealt.command(dealt.referee, "adjustments", seat=1, points=-3, reason="Slow play"))
    entries = ok(dealt.spectator.get(f"{dealt.path}/scores"))["entries"]
    assert [(e["version"], e["round"], e["seat"], e["points"]) for e in entries] == [
        (2, 1, 0, -2),  # the joker in the deal
        (4, 1, 0, 1),
        (5, 1, 0, -2),
        (8, None, 1, -3),
    ]


def test_games_are_listed_newest_first_with_filters(app):
    finished = script().entered(app, players=[{"id": "u1", "name": "Ana"}, "Bo"], tags=["league"])
    playing = app.new_game(players=["Bo", "Cy"])
    playing.play(2)

    def ids(**filters):
        return [game["id"] for game in ok(app.get("/v1/games", **filters))["games"]]

    assert ids() == ids(player="Bo") == ids(game="immunity") == [playing.id, finished.id]
    assert ids(status="finished") == ids(player="u1") == ids(tag="league") == [finished.id]
    assert ids(game="domination") == ids(player="Ana") == []
    page = ok(app.get("/v1/games", limit=1))
    assert (page["games"][0]["version"], ids(after=page["next"])) == (3, [finished.id])
    listed = ok(app.get("/v1/games", status="finished"))["games"][0]
    assert (listed["scores"], listed["winners"]) == (script().scores, script().winners)
    assert listed["players"][0] == {"id": "u1", "name": "Ana", "bot": None}
    finished.undo(10)
    assert ids(status="finished") == []


def test_tags_can_be_edited_without_a_new_version(app):
    game = app.new_game(tags=["draft"])
    assert refused(game.seats[0].request("PUT", f"{game.path}/tags", json={"tags": []}))[0] == 403
    ok(game.referee.request("PUT", f"{game.path}/tags", json={"tags": ["league", "spring", "league"]}))
    assert ok(game.spectator.get(f"{game.path}/tags")) == {"tags": ["league", "spring"]}
    assert game.view()["version"] == 1


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"game": "chess"}, "unknown_game"),
        ({"players": ["Ana"]}, "invalid_player_count"),
        ({"players": [str(n) for n in range(13)]}, "invalid_player_count"),
        ({"players": ["Ana", {"id": "Ana", "name": "Anna"}]}, "duplicate_player"),
        ({"options": {"rounds": 0}}, "invalid_options"),
        ({"options": {"round": 2}}, "invalid_options"),
        ({"card_set": "mine@1"}, "invalid_card_set"),
    ],
)
def test_a_game_that_cannot_be_played_is_not_created(app, change, code):
    body = {"game": "immunity", "players": ["Ana", "Bo"], "dealing": "server"} | change
    assert refused(app.post("/v1/games", body, key="k")) == (422, code)
    assert ok(app.get("/v1/games"))["games"] == []


def test_a_seat_cannot_see_the_next_card_through_a_batch_that_is_refused(app):
    game = app.new_game("domination", 3)
    while {"type": "draw"} not in (view := game.view(game.seats[game.view()["to_act"][0]]))["legal_moves"]:
        game.play(1)
    mover, draw = game.seats[view["seat"]], {"move": {"type": "draw"}}
    response = mover.post(f"{game.path}/moves/batch", {"moves": [draw, draw]})
    assert (*refused(response), response.json()["index"]) == (422, "batch_past_chance", 1)
    assert ok(mover.post(f"{game.path}/moves/batch", {"moves": [draw]}))["version"] == view["version"] + 1
