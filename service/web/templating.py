"""The templates, and the names that every one of them can use."""

import secrets

from jinja2 import ChoiceLoader, DictLoader, Environment, PackageLoader, StrictUndefined
from litestar.plugins.jinja import JinjaTemplateEngine
from litestar.template.config import TemplateConfig

from domain.registry import GAMES
from domain.standard_cards import PACK
from projections.packages import game_file
from service.web import browser, chance_words, clocks, messages, navigation, result_words, static_files, wording
from service.web.responses import link

_GAMES_TABLES = {
    f"tables/{name}.html": file.read_text(encoding="utf-8-sig")
    for name, game in GAMES.items()
    if (file := game_file(game, "table.html"))
}


def _has_key(request: browser.Connection) -> bool:
    return browser.KEY in browser.credentials(request)


ENVIRONMENT = Environment(
    loader=ChoiceLoader([PackageLoader("service.web"), DictLoader(_GAMES_TABLES)]),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
ENVIRONMENT.globals |= {"static": static_files.static_link, "link": link, "games": GAMES, "has_key": _has_key}
ENVIRONMENT.globals |= {
    "nonce": secrets.token_hex,
    "site_menu": navigation.site_menu,
    "organises": navigation.organises,
    "game_tabs": navigation.GAME_TABS,
}
ENVIRONMENT.filters |= wording.FILTERS | {"duration": clocks.duration, "ms_left": clocks.ms_left}
ENVIRONMENT.filters |= {"chance": chance_words.chance, "points": chance_words.points}
ENVIRONMENT.filters["game_title"] = result_words.game_title
ENVIRONMENT.filters |= {"score": result_words.score, "scores_of": result_words.scores_of}
ENVIRONMENT.filters["title_of"] = result_words.title_of
ENVIRONMENT.globals["game_choices"] = result_words.game_choices
ENVIRONMENT.filters["in_words"] = messages.in_words
ENVIRONMENT.tests.update(standard_card=PACK.__contains__, static_file=static_files.exists)

TEMPLATE_CONFIG = TemplateConfig(instance=JinjaTemplateEngine.from_environment(ENVIRONMENT))
