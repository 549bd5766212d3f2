"""The game's page keeps up with its tests and its code."""

import re
import tomllib
from pathlib import Path
from typing import get_args

from domain.immunowars.cards import ImmunoWarsAbility, ImmunoWarsCard
from domain.immunowars.effects import ImmunoWarsEffect
from domain.immunowars.game import ImmunoWars
from tests.domain.immunowars.lab import FILLER, card_set

HERE = Path(__file__).parent
ROOT = HERE.parents[2]
PAGE = (ROOT / "docs/games/immunowars.md").read_text(encoding="utf-8")


def test_every_test_that_the_page_names_exists():
    written = set(re.findall(r"^def test_(\w+)", "".join(path.read_text("utf-8") for path in HERE.glob("*.py")), re.M))
    tables = [block.splitlines() for block in PAGE.split("\n\n") if block.partition("\n")[0].endswith("| Test |")]
    named = [re.findall(r"`(\w+)`", row.split("|")[-2]) for rows in tables for row in rows[2:]]
    assert len(named) > 60
    assert [names for names in named if not names or not written.issuperset(names)] == []


def test_the_page_names_every_move_fact_effect_field_and_refusal():
    tagged = (*ImmunoWars.move_types, *ImmunoWars.fact_types, *get_args(ImmunoWarsEffect))
    words = {each.__struct_config__.tag for each in tagged}
    words |= {*ImmunoWarsCard.__struct_fields__, *ImmunoWarsAbility.__struct_fields__} - {"id", "copies", "text"}
    words |= set(re.findall(r'Refusal\(\s*"(\w+)"', (ROOT / "domain/immunowars/checks.py").read_text("utf-8")))
    assert {word for word in words if f"`{word}`" not in PAGE} == set()


def test_the_pages_example_cards_are_valid():
    examples = tomllib.loads(re.search(r"```toml\n(.*?)```", PAGE, re.S)[1])["cards"]
    assert card_set(FILLER, *examples).cards[1].abilities[0].heavy_up_to == 2
