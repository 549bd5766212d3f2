"""Which code this process runs. Two that agree on it give the same results."""

import time
from functools import cache
from hashlib import sha256
from pathlib import Path

from projections import sql
from projections.packages import game_sources

_IMPORTED_AT_S = time.time()


@cache
def _sources() -> dict[str, list[Path]]:
    packages = [Path(__file__).parents[1] / name for name in ("domain", "projections", "service", "tablelog")]
    own = {file for folder in (*packages, sql.FOLDER) for file in folder.rglob("*")}
    return {
        name: [file for file in files if file.suffix in (".py", ".sql", ".toml", ".json")]
        for name, files in {"tablelog": own, **game_sources()}.items()
    }


@cache
def code_digest() -> str:
    """The same for a checkout and for the wheel that is built from it. A version number would miss an edit."""
    digest = sha256()
    for name, files in _sources().items():
        digests = sorted(sha256(file.read_bytes().replace(b"\r\n", b"\n")).digest() for file in files)
        digest.update(name.encode() + b"".join(digests))
    return digest.hexdigest()


def code_was_replaced() -> bool:
    """Whether an upgrade or an edit came under this process, which may then run a mixture of old code and new."""
    try:
        return any(file.stat().st_ctime > _IMPORTED_AT_S for files in _sources().values() for file in files)
    except FileNotFoundError:
        return True
