"""A game's rules, for anyone: a player who has only a seat's link has no key."""

from functools import cache

from litestar import Router, get
from litestar.params import FromPath
from litestar.response import Template
from markupsafe import Markup

from domain.registry import GAMES
from service.games.queries.rules import rules_text
from service.problems import Problem
from service.web.fields import fields_of
from service.web.responses import render


@get("/rules/{game:str}")
async def rules_page(game: FromPath[str]) -> Template:
    if game not in GAMES:
        raise Problem(404, "unknown_game", "There is no such kind of game.")
    return render(
        "rules.html", game=GAMES[game], text=_as_html(game), options=fields_of(GAMES[game].options_type).values()
    )


@cache
def _as_html(game: str) -> Markup:
    from markdown_it import MarkdownIt  # only this page needs it, so it does not slow a server's start

    return Markup(MarkdownIt("js-default").render(rules_text(game)))


ROUTER = Router("/", route_handlers=[rules_page])
