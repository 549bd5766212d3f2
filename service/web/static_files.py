"""Scripts, styles and images. A page links to each by its content's hash, so browsers may keep it for good."""

from functools import cache
from hashlib import sha256
from pathlib import Path

from litestar.datastructures import CacheControlHeader
from litestar.handlers import BaseRouteHandler
from litestar.static_files import create_static_files_router

from service.problems import Problem
from service.web.browser import Connection

FOLDER = Path(__file__).resolve().parent / "static"
YEAR_S = 365 * 24 * 3600

_NAMES = frozenset(file.relative_to(FOLDER).as_posix() for file in FOLDER.rglob("*") if file.is_file())


def exists(name: str) -> bool:
    return name in _NAMES


@cache
def static_link(name: str) -> str:
    return f"/static/{name}?{sha256((FOLDER / name).read_bytes()).hexdigest()[:12]}"


async def _refuse_unknown_file(connection: Connection, _: BaseRouteHandler) -> None:
    """Litestar answers 500 to a name that the file system refuses, such as one with a NUL."""
    if not exists(connection.scope["path"].removeprefix("/static/")):
        raise Problem(404, "not_found", "There is no such file.")


ROUTER = create_static_files_router(
    "/static",
    [FOLDER],
    name="console-static",
    guards=[_refuse_unknown_file],
    cache_control=CacheControlHeader(public=True, max_age=YEAR_S, immutable=True),
)
