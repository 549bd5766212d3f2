"""A backup is a pg_dump archive of the database. The lake is left out, as the log makes it again."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from projections import sql
from projections.connecting import Connection, connect, host_choice
from projections.lake.folder import sync
from service.postgres.binaries import find_program
from service.postgres.errors import last_lines
from service.store.archives import oldest_reader, run_script
from service.store.migrate import WrongDatabase, migrate, refuse_newer, take_schema_lock

_PORTABLE = ("--no-owner", "--no-privileges", "--no-comments", "--no-tablespaces")
_ANY_TABLE = sql.read("schema/any_table")


class BackupFailed(WrongDatabase):
    pass


def back_up(database_url: str, file: Path) -> None:
    """From one snapshot, while play goes on. `file` appears whole or not at all, and only its owner can read it."""
    with _connect(database_url) as connection:
        if connection.execute(sql.read("schema/own_tables")).fetchone() == (None, None):
            raise BackupFailed("There is nothing to back up: tablelog has never used this database.")
        program = find_program("pg_dump", at_least=connection.info.server_version // 10_000)
    options = ["--format=custom", "--exclude-table-data=lakes", "--exclude-table-data=lake_games"]
    descriptor, draft = tempfile.mkstemp(dir=file.parent, prefix=f".{file.name[:100]}.", suffix=".partial")
    try:
        with open(descriptor, "wb") as output:
            _run(program, [*options, *_PORTABLE], database_url, output)
            os.fsync(descriptor)
        os.replace(draft, file)
    finally:
        Path(draft).unlink(missing_ok=True)
    sync(file.parent)


def check_archive(file: Path) -> int:
    """The oldest major version of pg_restore that can read it."""
    major = oldest_reader(file)
    if major is None:
        raise BackupFailed(f"{file} is not a backup made by `tablelog backup`.")
    return major


def restore_into(database_url: str, file: Path) -> tuple[int, int]:
    """In one transaction, so a failure leaves the database empty. Returns the numbers of games and of events."""
    archive = str(file.absolute())
    with _connect(database_url) as connection:
        take_schema_lock(connection)  # a server that starts meanwhile waits
        if connection.info.parameter_status("server_encoding") != "UTF8":
            raise WrongDatabase("The database must use the UTF8 encoding.")
        if connection.execute(_ANY_TABLE).rowcount:
            raise BackupFailed(
                "The database is not empty, and nothing was changed. "
                "Restore into a new data folder or a new database, before any server has used it."
            )
        program = find_program("pg_restore", at_least=check_archive(file))
        listed = _run(program, ["--data-only", "--table=migrations", "--file=-", archive])
        applied = {int(number) for number in re.findall(rb"(?m)^(\d+)\t", listed)}
        if not applied:
            raise BackupFailed(f"{file} is a Postgres archive, but not of a tablelog database.")
        refuse_newer("backup", applied)
        _load(connection, program, archive)
    migrate(database_url)
    with _connect(database_url) as connection:
        connection.execute(sql.read("schema/note_restore"))
        connection.commit()
        connection.execute(sql.read("schema/no_timeouts"))
        connection.execute("ANALYZE")
        [counts] = connection.execute(sql.read("log/count")).fetchall()
    return counts[0], counts[1]


def _load(connection: Connection, program: Path, archive: str) -> None:
    command = [str(program), "--file=-", *_PORTABLE, archive]
    with (
        tempfile.TemporaryFile() as errors,
        subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=errors) as process,
    ):

        def lines() -> Iterator[bytes]:
            assert process.stdout is not None
            yield from process.stdout
            if process.wait():
                errors.seek(0)
                raise _failed(program, errors.read())

        try:
            run_script(connection, lines())
        except psycopg.Error as error:
            cause = error.diag.message_primary or error
            raise BackupFailed(f"Postgres refused the backup, and nothing was changed: {cause}") from None
        finally:
            process.kill()


def _connect(database_url: str) -> Connection:
    connection = connect(database_url, autocommit=False)
    # A pooler makes up the process id. pg_dump's session settings would stay behind in it, and break other clients.
    if connection.execute(sql.read("operations/backend_pid")).fetchone() != (connection.info.backend_pid,):
        connection.close()
        raise BackupFailed("This URL is of a pooler, such as PgBouncer. Give --database-url of Postgres itself.")
    return connection


def _run(program: Path, options: list[str], database_url: str = "", output: IO[bytes] | None = None) -> bytes:
    environment = dict(os.environ)
    if database_url:
        parts = conninfo_to_dict(database_url, **host_choice(database_url))
        if password := parts.pop("password", None):  # any user of the machine can read a command line
            environment["PGPASSWORD"] = str(password)
        options = ["--no-password", f"--dbname={make_conninfo('', **parts)}", *options]
    done = subprocess.run(
        [program, *options],
        stdin=subprocess.DEVNULL,
        stdout=output or subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=environment,
    )
    if done.returncode:
        raise _failed(program, done.stderr)
    return done.stdout or b""


def _failed(program: Path, errors: bytes) -> BackupFailed:
    return BackupFailed(f"{program.name} failed, and nothing was changed:\n{last_lines(errors)}")
