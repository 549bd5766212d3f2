"""`tablelog tune`, and how reports open."""

import re

import numpy as np
import pytest

from service.cardsets.read import read_card_set
from service.experiments.shrinking import shrink
from tests.service.experiments.test_commands import QUICK, answer, changed, run

DOOM = [{"name": "Doom", "aim": "opponents", "effects": [{"do": "damage", "amount": 1}]}]


def test_it_finds_the_value_that_meets_the_target_confirms_it_on_other_deals_and_writes_the_set(tmp_path):
    file = changed(tmp_path / "doom.json", "immunowars", "sneeze", name="<b>Doom", abilities=DOOM, copies=6)
    out, report = tmp_path / "new.CSV", tmp_path / "report.html"
    flags = ("--card-set", file, "--vary", " <B>doom.Amount = 1, 50", "--target", "Worth = 50%", "--games", 30)
    found = answer("tune", *QUICK, *flags, "--out", out, "--report", report)
    weak, fatal = found["rows"]
    assert (weak["values"], found["chosen"]["values"]) == ({"sneeze.amount": 1}, {"sneeze.amount": 50})
    assert weak["worth"] < fatal["low"] < fatal["worth"] < fatal["high"]
    assert (found["games"], found["on_target"]) == (60, True)
    assert found["chosen"]["worth"] != fatal["worth"]

    new = read_card_set(out.read_bytes())
    [card] = [card for card in new.cards if card.id == "sneeze"]
    assert (new.name, new.version, card.abilities[0].effects[0].amount) == ("immunowars-starter-tuned", 1, 50)
    assert "&lt;b&gt;Doom: effects amount 1 → 50" in report.read_text()


def test_a_value_that_is_clearly_further_from_the_target_stops_early(tmp_path):
    file = changed(tmp_path / "doom.json", "immunowars", "sneeze", abilities=DOOM, copies=6)
    flags = ("--card-set", file, "--vary", "sneeze.amount=1,50", "--target", "worth=0.6", "--precision", 0.1)
    weak, fatal = answer("tune", *QUICK, *flags)["rows"]
    assert weak["games"] < fatal["games"]
    assert fatal["high"] - fatal["worth"] <= 0.1


def test_a_target_out_of_reach_is_not_confirmed():
    flags = ("--vary", "gas-mask.armour=5", "--target", "first-mover wins=0", "--games", 20)
    said = run("tune", *QUICK, *flags, "--cores", 1).stdout
    assert said.startswith("The target of 0.0% is not confirmed: on 20 fresh deals the first mover's wins are ")
    assert "nothing is changed" in said


@pytest.mark.parametrize(
    ("vary", "more", "said"),
    [
        ("gas-mask=1..2", (), "CARD.FIELD=VALUES"),
        ("gas-musk.armour=1..2", (), "gas-musk"),
        ("gas-mask.colour=1..2", (), "has no number 'colour'"),
        ("salmonella.atp=1..2", (), "abilities.1.atp, abilities.2.atp"),
        ("gas-mask.armour=1.5", (), "whole numbers"),
        ("gas-mask.armour=20..21", (), "with gas-mask.armour=21 the set is not valid"),
        ("gas-mask.armour=0..999999999", (), "at most 64"),
        ("gas-mask.armour=1", ("--vary", "Gas Mask.armour=2"), "varied twice"),
        ("salmonella.2.atp=1", ("--target", "team_wins=0.5"), "takes worth=NUMBER or first_mover_wins=NUMBER"),
        ("gas-mask.armour=1", ("--target", "worth=4"), "from -1 to 1"),
        ("gas-mask.armour=1", ("--out", "new.txt"), "must end in .toml"),
        ("gas-mask.armour=1", ("--bot", "greedy,random"), "one bot"),
        ("gas-mask.armour=1", ("--games", 2), "too few for any interval"),
    ],
)
def test_bad_input_is_explained(vary, more, said):
    ran = run("tune", *QUICK, "--cores", 1, "--vary", vary, "--target", "worth=0.04", *more)
    assert (isinstance(ran.exception, SystemExit), ran.stdout) == (True, "")
    assert said in " ".join(ran.stderr.split())


def test_an_experiment_opens_with_the_change_and_a_verdict_and_folds_the_rest_away(tmp_path):
    file, report = changed(tmp_path / "mine.json", "immunowars", "gas-mask", armour=2), tmp_path / "report.html"
    flags = ("--a", file, "--b-option", "mode=normal", "--games", 20, "--report", report, "--cores", 1)
    lines = run("experiment", *QUICK, *flags).stdout.splitlines()
    assert lines[:2] == ["Change: Gas Mask: armour 5 → 2", "Change: mode normal → blitzkrieg"]
    assert lines[2].startswith("Verdict: The change lowers the length in turns from ")
    unfolded = re.sub(r"<details>.*?</details>", "", report.read_text(), flags=re.DOTALL)
    assert unfolded.index("armour 5 → 2") < unfolded.index("The change lowers")
    assert re.findall('class="name">(.*?)<', unfolded) == [
        "The first mover&#39;s wins",
        "Impact of Gas Mask",
        "Length in turns",
    ]


def test_shrinking_takes_the_luck_out_of_a_rankings_leaders():
    """Sixty true worths, measured with as much noise as they have spread."""
    rng, raw, shrunk, covered = np.random.default_rng(1), [], [], []
    for _ in range(100):
        true, errors = rng.normal(0.03, 0.03, 60), rng.uniform(0.02, 0.04, 60)
        measured = rng.normal(true, errors)
        found = shrink(measured, errors).values
        leader = int(np.argmax([each.value for each in found]))
        raw.append(measured.max() - true[measured.argmax()])
        shrunk.append(found[leader].value - true[leader])
        covered += [each.low <= worth <= each.high for each, worth in zip(found, true, strict=True)]
    assert np.mean(raw) > 0.04
    assert abs(np.mean(shrunk)) < 0.007
    assert 0.93 <= np.mean(covered) <= 0.97
