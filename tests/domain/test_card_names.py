"""A card of one's own set can be typed by its name, however that was saved."""

import pytest
from msgspec.structs import replace

from domain.registry import GAMES
from tests.support.cards import starter_set
from tests.support.tables import Table

SPELLINGS = ("Natürliche Zelle", "Natu\u0308rliche Zelle", "NATÜRLICHE  zelle ")


@pytest.mark.parametrize("name", [name for name, game in GAMES.items() if game.card_set_type])
@pytest.mark.parametrize("saved", SPELLINGS)
def test_a_name_is_found_in_any_case_spacing_and_form_of_its_accents(name, saved):
    first, *others = starter_set(name).cards
    rules = Table(name, 2, card_set=replace(starter_set(name), cards=(replace(first, name=saved), *others))).rules
    assert {rules.read_card(typed) for typed in SPELLINGS} == {first.id}
