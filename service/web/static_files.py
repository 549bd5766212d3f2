"""Scripts, styles and images. Their address holds a hash of them all, so browsers may keep each for good."""

from hashlib import sha256
from pathlib import Path

from litestar import Response, Router, get
from litestar.datastructures import CacheControlHeader
from litestar.handlers import BaseRouteHandler
from litestar.params import FromPath
from litestar.static_files import create_static_files_router

from domain.registry import GAMES
from projections.packages import game_file
from service.problems import Problem
from service.web.browser import Connection

FOLDER = Path(__file__).resolve().parent / "static"
YEAR_S = 365 * 24 * 3600

_NAMES = frozenset(file.relative_to(FOLDER).as_posix() for file in FOLDER.rglob("*") if file.is_file())
_GAMES_STYLES = {
    f"tables/{name}.css": file.read_bytes() for name, game in GAMES.items() if (file := game_file(game, "table.css"))
}
_CONTENTS = [*((FOLDER / name).read_bytes() for name in sorted(_NAMES)), *_GAMES_STYLES.values()]
# One hash for all, since scripts import each other by relative addresses.
_PATH = "/static/" + sha256(b"".join(_CONTENTS)).hexdigest()[:12]


def exists(name: str) -> bool:
    return name in _NAMES or name in _GAMES_STYLES


def static_link(name: str) -> str:
    return f"{_PATH}/{name}"


async def _refuse_unknown_file(connection: Connection, _: BaseRouteHandler) -> None:
    """Litestar answers 500 to a name that the file system refuses, such as one with a NUL."""
    if not exists(connection.scope["path"].removeprefix(f"{_PATH}/")):
        raise Problem(404, "not_found", "There is no such file.")


@get("/tables/{name:str}", include_in_schema=False)
async def game_styles(name: FromPath[str]) -> Response[bytes]:
    return Response(_GAMES_STYLES[f"tables/{name}"], media_type="text/css")


ROUTER = Router(
    _PATH,
    route_handlers=[game_styles, create_static_files_router("/", [FOLDER], name="console-static")],
    guards=[_refuse_unknown_file],
    cache_control=CacheControlHeader(public=True, max_age=YEAR_S, immutable=True),
)
