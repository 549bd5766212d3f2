"""The game's page keeps up with the game."""

import re
from pathlib import Path

from domain.immunomon.cards import ImmunomonCard
from domain.immunomon.effects import PATHOGENS_EFFECTS, PLAYERS_EFFECTS, name_of
from domain.immunomon.game import Immunomon

ROOT = Path(__file__).parents[3]
QUOTED = set(re.findall(r"`(\w+)`", (ROOT / "docs/games/immunomon.md").read_text(encoding="utf-8")))


def found_in(folder, pattern):
    return {name for path in folder.glob("*.py") for name in re.findall(pattern, path.read_text(encoding="utf-8"))}


def test_every_test_that_the_page_names_exists():
    named = {word for word in QUOTED if word.count("_") > 3}
    assert named
    assert named - found_in(Path(__file__).parent, r"def test_(\w+)") == set()


def test_the_page_has_every_move_fact_option_field_effect_and_refusal():
    tags = {kind.__struct_config__.tag for kind in (*Immunomon.move_types, *Immunomon.fact_types)}
    fields = {*Immunomon.options_type.__struct_fields__, *Immunomon.table_type.__struct_fields__}
    fields |= set(ImmunomonCard.__struct_fields__) - {"id", "name", "text"}
    codes = found_in(ROOT / "domain/immunomon", r'Refusal\(\s*"(\w+)"') - {"invalid_card_set"}
    effects = set(map(name_of, (*PLAYERS_EFFECTS, *PATHOGENS_EFFECTS)))
    assert (tags | fields | codes | effects) - QUOTED == set()
