"""Standings as HTML. It grows with the players, so these run in the worker that adds the standings up."""

import gzip
from hashlib import blake2b
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from projections.standings import Standings
from service.web.links import AccessLink
from service.web.templating import ENVIRONMENT


class SharedPage(NamedTuple):
    state: str  # the same for as long as the table is
    gzipped: bytes


def table_html(table: Standings, *, asked: dict[str, Any], linked: bool) -> str:
    """With `linked`, each name leads to the player's page."""
    return ENVIRONMENT.get_template("standings_table.html").render(table=table, asked=asked, linked=linked)


def shared_page(table: Standings, *, asked: dict[str, Any], path: str, shared: AccessLink) -> SharedPage:
    """The same for every visitor, so it has no `request`."""
    timeless = msgspec.json.encode(replace(table, as_of=None))
    state = blake2b(timeless, digest_size=12).hexdigest()
    context = {"table": table, "asked": asked, "linked": False, "here": path, "shared": shared, "state": state}
    page = ENVIRONMENT.get_template("standings_shared.html").render(context, request=None)
    return SharedPage(state, gzip.compress(page.encode(), 5))
