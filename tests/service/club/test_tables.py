"""Who sits at a real table: names in a sheet, and a game that a referee's key starts."""

from tests.support.server import ok, refused
from tests.support.sheets import walkover


def send(client, sheet, **query):
    return client.request("POST", "/v1/records", content=sheet, params=query)


def seated(client, response):
    return [(each["id"], each["name"]) for each in ok(client.get(f"/v1/games/{ok(response)['id']}"))["players"]]


def test_a_sheets_name_means_the_one_player_of_that_name(app):
    app.new_game(players=[{"id": "u1", "name": "Ana Berg"}, "Bo"])
    assert seated(app, send(app, walkover(players="ana berg,BO", seat="bo"))) == [("u1", "Ana Berg"), ("Bo", "Bo")]
    assert [each["games"] for each in ok(app.get("/v1/players"))["players"]] == [2, 2]


def test_a_sheet_is_asked_which_namesake_it_means(app):
    app.new_game(players=[{"id": "u1", "name": "Sam"}, {"id": "u2", "name": "sam"}])
    sheet = walkover(players="Sam,Bo", seat="Sam")
    asked = send(app, sheet)
    assert refused(asked) == (422, "ambiguous_player")
    assert asked.json()["players"] == [{"id": "u1", "name": "Sam"}, {"id": "u2", "name": "sam"}]
    assert [seated(app, send(app, sheet, which=each))[0][0] for each in ("u1", "u2")] == ["u1", "u2"]
    assert seated(app, send(app, walkover(players="Cy,Sam [u1]", seat="Sam"))) == [("Cy", "Cy"), ("u1", "Sam")]


def test_a_name_that_is_an_id_still_means_that_player_and_the_namesake_is_noted(app):
    app.new_game(players=["Sam", {"id": "u2", "name": "Sam"}])
    answer = send(app, walkover(players="Sam,Bo"))
    assert seated(app, answer)[0] == ("Sam", "Sam")
    assert any("'Sam [u2]'" in note for note in answer.json()["notes"])


def test_a_referees_key_starts_a_table_game_and_gets_no_seats_token(server, app):
    referee = server.admin.new_key("referee", app=app.app)
    body = {"game": "immunowars", "players": ["Ana", "Bo"]}
    assert refused(referee.post("/v1/games", body)) == (403, "forbidden")
    headers = {"Idempotency-Key": "one"}
    first, retry = (
        referee.request("POST", "/v1/games", json=body | {"dealing": "table"}, headers=headers) for _ in "12"
    )
    assert ok(first)["seat_tokens"] == ok(retry)["seat_tokens"] == []
    assert ok(server.client(first.json()["referee_token"]).get(f"/v1/games/{first.json()['id']}"))["dealing"] == "table"
    assert [each["id"] for each in ok(app.get("/v1/games"))["games"]] == [first.json()["id"]]
