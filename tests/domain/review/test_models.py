"""Where a review's model comes from, and `tablelog games fit`."""

import json
from pathlib import Path
from shutil import copy

import pytest

from domain.match.bots import next_bot_move
from domain.match.review.chances import NO_MODEL, NOT_FITTED, model_version, source_note, win_chances
from domain.registry import GAMES
from tablelog.checks.records import record_of
from tablelog.game import Evaluator, Features, PlayCard
from tests.conformance import hearts
from tests.domain.review.test_whole_reviews import begun
from tests.support.packages import register
from tests.support.server import tablelog
from tests.support.tables import Table

MODELLED = """
from tablelog.game import Evaluator, Features
from fitted.hearts import Hearts, PartnershipHearts

class Points(Evaluator):
    feature_names = ("taken",)

    def features(self, state):
        return Features("all", 1, {seat: [taken] for seat, taken in enumerate(state.taken)})

class Modelled(PartnershipHearts):
    name, evaluator_type = "modelled", Points

class Plain(Hearts):
    pass
"""


class Points(Evaluator):
    feature_names = ("taken",)

    def features(self, state):
        return Features("all", 1, {seat: [taken] for seat, taken in enumerate(state.taken)})


class ByHand(Points):
    weights, sharpness = {"all": {"taken": -0.5}}, {4: 1.0}

    def redeal(self, state, seat, order):
        return True


def hearts_with(evaluator, game=hearts.Hearts):
    return Table(type("Modelled", (game,), {"evaluator_type": evaluator}), 4)


def test_weights_in_the_class_are_used_and_are_not_called_learnt():
    table = hearts_with(ByHand)
    table.state.taken = [2, 0, 0, 0]
    assert win_chances(table.rules, table.state)[0] == pytest.approx(0.36788 / 3.36788, abs=1e-5)
    assert source_note(table.rules) == NOT_FITTED


def test_the_expert_spares_its_partner_the_queen():
    table = hearts_with(ByHand, hearts.PartnershipHearts)
    state = table.state
    state.passing, state.active, state.turn = False, 3, 4
    state.played, state.hands[3] = ["3C", "AC", "4C"], ["QS", "2D"]
    assert next_bot_move(table.match, ["expert"] * 4, table.luck) == (3, PlayCard("2D"))
    state.played = ["AC", "3C", "4C"]
    assert next_bot_move(table.match, ["expert"] * 4, table.luck) == (3, PlayCard("QS"))


def test_an_evaluator_without_weights_is_no_model():
    rules = hearts_with(Points).rules
    assert (source_note(rules), rules.review_evaluator) == (NO_MODEL, None)


def test_the_four_models_are_those_that_were_measured():
    assert {name: model_version(GAMES[name]) for name in ("immunity", "domination", "immunowars", "immunomon")} == {
        "immunity": "2-afe09162319b",
        "domination": "2-2d5a1492f626",
        "immunowars": "2-a9ade8acacfd",
        "immunomon": "2-5f0421d76362",
    }


def test_the_note_says_whose_play_a_chance_assumes():
    assert "plays on as the greedy bot would" in source_note(begun(GAMES["immunomon"], moves=0).rules)
    assert "plays on about as well as the greedy bot" in source_note(Table("immunity", 2).rules)


@pytest.mark.parametrize(("name", "game", "feature"), [("modelled", "Modelled", "taken"), ("hearts", "Plain", None)])
def test_a_fitted_model_is_written_to_the_package_and_a_review_says_where_it_came_from(tmp_path, name, game, feature):
    package, record = tmp_path / "fitted", tmp_path / "game.jsonl"
    package.mkdir()
    copy(Path(hearts.__file__), package)
    (package / "__init__.py").write_text(MODELLED)
    site = register(tmp_path, "fitted", {name: f"fitted:{game}"})
    played = type("Played", (hearts.PartnershipHearts if feature else hearts.Hearts,), {"name": name})
    record.write_bytes(b"".join(record_of(Table(played, 4).play_out("greedy"))))

    def review():
        run = tablelog("review", record, site=site)
        assert run.returncode == 0, run.stderr
        return " ".join(run.stdout.split())

    run = tablelog("games", "fit", name, "--games", 40, site=site)
    assert "fitted on 40 simulated games" in run.stdout, run.stderr
    assert "learnt from simulated play between bots (40 games)" in review()
    model = json.loads((package / "model.json").read_text())
    if feature is None:
        assert "They read the standings alone" in review()
        return
    assert model["weights"]["all"][feature] < 0  # points taken make a win less likely

    model["weights"]["all"][feature] = -9
    (package / "model.json").write_text(json.dumps(model))
    assert NOT_FITTED in review()

    (package / "model.json").write_text(json.dumps({"weights": {"all": {"gone": 1}}}))
    assert NO_MODEL in review()
    assert (
        "Run `tablelog games fit modelled`" in tablelog("games", "check", name, "--only", "chances", site=site).stdout
    )
