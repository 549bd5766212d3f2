"""An app's own games, which have results but no rules."""

from litestar import Response, Router, get, put
from litestar.di import NamedDependency
from litestar.params import FromPath, JSONBody

from service.club import titles
from service.club.titles import NewTitle, Title, TitleList
from service.http.guards import API_GUARDS
from service.http.requests import StrictRequest
from service.store.database import Database


@get("/")
async def list_titles(request: StrictRequest, database: NamedDependency[Database]) -> TitleList:
    """List the app's titles

    An admin's or an analyst's key lists those of every app.
    """
    return await titles.list_titles(database, request.user)


@put("/{name:str}", status_code=201, opt={"statuses": [200]})
async def put_title(
    request: StrictRequest, name: FromPath[str], data: JSONBody[NewTitle], database: NamedDependency[Database]
) -> Response[Title]:
    """Name a game that has no rules here

    Its `name` then stands for a game in results, lists, standings and the statistics of players. Sent again, it
    answers 200 and changes the title for the results to come.
    """
    title, is_new = await titles.put_title(database, request.user, name, data)
    return Response(title, status_code=201 if is_new else 200)


ROUTER = Router("/v1/titles", route_handlers=[list_titles, put_title], guards=API_GUARDS, tags=["Records"])
