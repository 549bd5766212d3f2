"""Scripts, styles and images. Their address holds a hash of them all, so browsers may keep each for good."""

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
# One hash for all, since scripts import each other by relative addresses.
_PATH = "/static/" + sha256(b"".join((FOLDER / name).read_bytes() for name in sorted(_NAMES))).hexdigest()[:12]


def exists(name: str) -> bool:
    return name in _NAMES


def static_link(name: str) -> str:
    return f"{_PATH}/{name}"


async def _refuse_unknown_file(connection: Connection, _: BaseRouteHandler) -> None:
    """Litestar answers 500 to a name that the file system refuses, such as one with a NUL."""
    if not exists(connection.scope["path"].removeprefix(f"{_PATH}/")):
        raise Problem(404, "not_found", "There is no such file.")


ROUTER = create_static_files_router(
    _PATH,
    [FOLDER],
    name="console-static",
    guards=[_refuse_unknown_file],
    cache_control=CacheControlHeader(public=True, max_age=YEAR_S, immutable=True),
)
