"""Loading a pg_dump archive, also one that newer programs wrote, into the version of Postgres that it came from.

Only a pg_restore as new as its pg_dump can read an archive, and that pg_restore begins with settings that an older
server refuses. So it only turns the archive into SQL, which is run here without those.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from projections import sql
from projections.connecting import Connection

_MAGIC = b"PGDMP"
# The oldest pg_restore that reads each minor version of the archive's format.
_READERS = {14: 15, 15: 16, 16: 17}
_NEWEST_READER = 18
_COPY = re.compile(rb"COPY .* FROM stdin;\r?\n")
_SETTING = re.compile(rb"SET (\w+) = .*;\r?\n")
_FOR_PSQL = (b"\\restrict ", b"\\unrestrict ")
_CHUNK_BYTES = 2**16


def oldest_reader(file: Path) -> int | None:
    """The major version of Postgres whose pg_restore can read this file. None if it is no archive."""
    with file.open("rb") as archive:
        head = archive.read(len(_MAGIC) + 2)
    if len(head) < len(_MAGIC) + 2 or not head.startswith(_MAGIC):
        return None
    return _READERS.get(max(head[-1], min(_READERS)), _NEWEST_READER)


def run_script(connection: Connection, lines: Iterator[bytes]) -> None:
    """Run what `pg_restore --file=-` writes, in the connection's open transaction."""
    known = {name.lower().encode() for (name,) in connection.execute(sql.read("operations/setting_names"))}
    statements: list[bytes] = []
    for line in lines:
        if _COPY.fullmatch(line):
            connection.execute(b"".join(statements))
            statements.clear()
            with connection.cursor().copy(line) as copy:
                for chunk in _copied(lines):
                    copy.write(chunk)
        elif not line.startswith(_FOR_PSQL) and not ((setting := _SETTING.fullmatch(line)) and setting[1] not in known):
            statements.append(line)
    connection.execute(b"".join(statements))


def _copied(lines: Iterator[bytes]) -> Iterator[bytes]:
    chunk = bytearray()
    for line in lines:
        if line in (b"\\.\n", b"\\.\r\n"):
            break
        chunk += line
        if len(chunk) >= _CHUNK_BYTES:
            yield bytes(chunk)
            chunk.clear()
    yield bytes(chunk)
