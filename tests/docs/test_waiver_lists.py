import re
from pathlib import Path

import pytest

from domain.registry import GAMES

PAGES = Path(__file__).parents[2] / "docs" / "games"


@pytest.mark.parametrize("name", GAMES)
def test_a_games_page_lists_exactly_what_can_be_waived(name):
    section = (PAGES / f"{name}.md").read_text(encoding="utf-8").split("\n## Waivers")[1].split("\n## ")[0]
    first_cells = " ".join(re.findall(r"^\| (`.*?) \|", section, re.MULTILINE))
    assert set(re.findall(r"`(\w+)`", first_cells)) == set(GAMES[name].waivable)
