import jsonschema_rs
import pytest

from domain.registry import GAMES
from tests.support.server import ok, refused


def test_the_list_has_every_game_with_its_seats(app):
    listed = {each["game"]: each for each in ok(app.get("/v1/rules"))["games"]}
    assert list(listed) == list(GAMES)
    assert (listed["immunity"]["min_seats"], listed["immunity"]["max_seats"]) == (2, 12)
    assert (listed["immunomon"]["min_seats"], listed["immunomon"]["cooperative"]) == (1, True)
    assert listed["immunity"] == ok(app.get("/v1/rules/immunity"))
    assert refused(app.get("/v1/rules/chess")) == (404, "unknown_game")


@pytest.mark.parametrize("name", GAMES)
def test_a_game_starts_from_its_rules_alone(app, name):
    rules = ok(app.get(f"/v1/rules/{name}"))
    schema = jsonschema_rs.validator_for(rules["options"])
    defaults = {option: each["default"] for option, each in rules["options"]["properties"].items()}
    card_set = next((f"{each['name']}@{each['version']}" for each in rules["card_sets"]), None)
    view = app.new_game(name, rules["max_seats"], options=defaults, card_set=card_set).view()
    assert view["card_set"] == next(iter(rules["card_sets"]), None)
    assert schema.is_valid(view["options"])
    assert not schema.is_valid({"no_such_option": 1})
    assert rules["text"].startswith(f"# {rules['title']}\n")
    assert "\n## Rules\n" in rules["text"]
    assert not [each for each in ("tests/", "test_", "| Test", "```", "](") if each in rules["text"]]


def test_the_text_has_the_rules_and_the_schema_their_limits(app):
    rules = ok(app.new_game().spectator.get("/v1/rules/immunity"))
    assert "\n- Any card goes on a joker.\n" in rules["text"]
    assert "Don Smith" in rules["text"]
    schema = jsonschema_rs.validator_for(rules["options"])
    assert [schema.is_valid({"rounds": rounds}) for rounds in (0, 1, 50, 51)] == [False, True, True, False]
