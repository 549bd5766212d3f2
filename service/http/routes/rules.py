"""The games' rules."""

from litestar import Router, get
from litestar.di import NamedDependency
from litestar.params import FromPath

from service.games.queries import rules
from service.http.guards import API_GUARDS
from service.http.requests import StrictRequest
from service.store.database import Database


@get("/")
async def list_rules(request: StrictRequest, database: NamedDependency[Database]) -> rules.RulesList:
    """List the games that can be played"""
    return await rules.list_rules(database, request.user)


@get("/{game:str}")
async def get_rules(
    request: StrictRequest, game: FromPath[str], database: NamedDependency[Database]
) -> rules.GameRules:
    """Get a game's seats, options, card sets and rules"""
    return await rules.read_rules(database, request.user, game)


ROUTER = Router("/v1/rules", route_handlers=[list_rules, get_rules], guards=API_GUARDS, tags=["Apps"])
