"""What the form that starts a game offers."""

from tests.support.server import ok
from tests.web.console import Forms


def test_the_console_starts_immunowars_with_answers_to_lethal_damage_and_the_api_with_none(server, app):
    page = Forms(server, app).http.get("/games/new", params={"game": "immunowars"}).text
    assert '<option value="lethal" selected>' in page
    assert app.new_game("immunowars").view()["options"]["responses"] == "none"


def test_a_private_set_is_offered_to_its_own_app_alone(server, app):
    cards = ok(app.get("/v1/card-sets/immunowars-starter@1"))
    name = ok(app.post("/v1/card-sets", cards, name=f"own-{app.app}", private=True))["name"]
    for key, shown in ((app, True), (server.admin.new_key("app"), False)):
        assert (name in Forms(server, key).http.get("/games/new", params={"game": "immunowars"}).text) == shown
