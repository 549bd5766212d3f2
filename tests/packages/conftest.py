import pytest

from tests.support.packages import DARE, install, register

CARD_SET_TYPE = """
from tablelog.game import Card, CardSet

class Chips(CardSet, frozen=True):
    cards: tuple[Card, ...]

Dare.card_set_type, Dare.starter_set = Chips, "starter.toml"
"""
STARTER = 'game = "wager"\nname = "chips"\nversion = 1\ncards = [{id = "chip", name = "Chip"}]\n'


@pytest.fixture(scope="package")
def site(tmp_path_factory):
    """Dare; Wager, its copy with a card set; a package that fails; and one that takes Immunity's name."""
    site = install(DARE, tmp_path_factory.mktemp("site"))
    (site / "wager").mkdir()
    for file in (site / "tablelog_dare").iterdir():
        text = file.read_text().replace("tablelog_dare", "wager").replace("dare_", "wager_")
        # The kernel and Immunity have classes of these names too.
        text = text.replace('"dare", "Dare"', '"wager", "Wager"').replace("Busted", "Setup").replace("Gained", "Play")
        (site / "wager" / file.name).write_text(text)
    with (site / "wager" / "game.py").open("a") as game:
        game.write(CARD_SET_TYPE)
    (site / "wager" / "starter.toml").write_text(STARTER)
    (site / "faulty.py").write_text("raise SystemExit('no licence file')")
    register(site, "wager", {"wager": "wager.game:Dare"})
    register(site, "faulty-game", {"faulty": "faulty:Faulty"})
    return register(site, "usurper", {"immunity": "wager.game:Dare"})
