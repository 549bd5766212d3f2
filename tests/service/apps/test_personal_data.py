import io
import json
import zipfile

from tests.support.apps import invite, player_token
from tests.support.server import ok, refused


def exported(client, player="Ana"):
    answer = client.get(f"/v1/players/{player}/export")
    assert (answer.status_code, answer.headers["content-type"]) == (200, "application/zip"), answer.text
    with zipfile.ZipFile(io.BytesIO(answer.content)) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    return {name: json.loads(body) if name.endswith(".json") else body for name, body in files.items()}


def test_an_export_has_all_of_one_person_and_nothing_that_they_may_not_see(server, app):
    hidden = app.new_game("immunowars", ["Bo", "Ana"], metadata={"host": "Ana", "chat": "7"})
    hidden.play(6)
    under_another_id = app.new_game(players=["Anna", "Bo"])
    app.new_game(players=["Bo", "Cy"])
    result = ok(app.post("/v1/results", {"game": "immunity", "players": ["Ana", "Bo"], "scores": [3, 2]}))
    ok(app.post("/v1/players/Anna/merge", {"into": "Ana"}))
    ok(app.request("PATCH", "/v1/players/Ana", json={"name": "Ana M"}))
    ana = player_token(app, "Ana", name="Her phone")
    ok(ana.post(f"{invite(app)}/join"))
    share = ok(ana.post(f"{hidden.path}/shares"))
    hidden.view(hidden.referee, seat=1)
    for seat in (0, 1):
        assert under_another_id.move(seat, {"type": "reveal", "cards": ["AS"]}).status_code == 422

    files = exported(ana)
    games = [f"games/{game}.json{end}" for game in (hidden.id, under_another_id.id, result["id"]) for end in ("", "l")]
    assert files.keys() == {"README.txt", "profile.json", *games}
    profile, about = files["profile.json"], files[f"games/{hidden.id}.json"]
    assert (profile["name"], profile["former_names"], profile["merged"][0]["id"]) == ("Ana M", ["Ana"], "Anna")
    assert (profile["tokens"][0]["name"], profile["invitations"][0]["seat"]) == ("Her phone", 0)
    assert (about["seat"], len(about["looks"]), about["shares"][0]["id"]) == (1, 1, share["id"])
    assert len(files[f"games/{under_another_id.id}.json"]["refusals"]) == 1
    assert files[f"games/{hidden.id}.jsonl"] == hidden.record(hidden.seats[1]) != hidden.record(hidden.seats[0])
    assert "metadata" not in about

    by_key = exported(app, "Anna")
    assert by_key[f"games/{hidden.id}.json"] == about | {"metadata": {"host": "Ana"}}
    assert by_key[f"games/{hidden.id}.jsonl"] == files[f"games/{hidden.id}.jsonl"]

    ok(hidden.command(app, "tokens", holder="seat:1"))
    shut_out = exported(ana)
    assert f"games/{hidden.id}.jsonl" not in shut_out
    assert "replaced" in shut_out[f"games/{hidden.id}.json"]["no_record_because"]


def test_a_token_reads_its_own_profile_and_nobody_elses(server, app):
    game = app.new_game(players=["Ana Lopez", "Bo"])
    app.new_game(players=["Ana López", "Bo"])
    ana, path = player_token(app, "Ana Lopez"), "/v1/players/Ana Lopez"
    assert ok(app.get(path))["similar"] == ["Ana López"]
    assert ok(ana.get(path)) == ok(app.get(path)) | {"similar": []}
    for other in ("Bo", "Nobody", "Bo/export", "Nobody/export"):
        assert refused(ana.get(f"/v1/players/{other}")) == (403, "forbidden")
    for client in (game.seats[0], server.admin.new_key("referee", app=app.app)):
        assert refused(client.get(f"{path}/export")) == (403, "forbidden")
    assert refused(server.admin.new_key("app").get(f"{path}/export")) == (404, "player_not_found")
