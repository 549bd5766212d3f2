"""`tablelog import`. It does what the API's routes do, straight on the database."""

import asyncio
import re
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import aclosing
from pathlib import Path
from typing import Any, BinaryIO, get_args

import click
import msgspec
from rich.console import Console
from rich.progress import Progress

from domain import strict_json
from domain.record.format import MAX_RECORD_BYTES
from domain.strict_json import Malformed
from service.access.callers import ADMIN_APP, Caller, proof_of
from service.app.runtime import Runtime
from service.cli.session import database, database_options, plain_errors
from service.club.results.shapes import MAX_FILE_BYTES, NewResult, ResultsQuery
from service.files.text import read_text
from service.files.times import DateOrder, read_zone
from service.http.requests import decode_json
from service.importing.lines import LinesQuery
from service.importing.one_game import import_file
from service.importing.sheets import is_outage
from service.problems import EXPLAINED
from service.settings import Settings
from service.sheets.heading import Heading
from service.store.idempotency import IdempotencyKey, idempotency_key

SUFFIXES = (".csv", ".json", ".jsonl", ".ndjson", ".ods", ".tsv", ".xlsx")  # of the files that are read in a folder
_START_BYTES = 64 * 1024
# Only a line of games holds `moves`, and only a result has its outcome and no move.
_GAME_LINES = re.compile(rb'"moves"\s*:\s*\[\s*\{')
_ONE_RESULT = re.compile(rb'\W*\{(?!.*"(?:move|record|expect)"\s*:).*"(?:scores|places|winners)"\s*:', re.DOTALL)


@click.command("import")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--key", envvar="TABLELOG_KEY", help="A key of the app that gets the games.  [default: the admins' app]")
@click.option("--game", help="The game of sheets and results that do not say it.")
@click.option("--encoding", help="The character set of files that are not Unicode, such as windows-1251.")
@click.option("--tz", help="The zone of times that have no offset.  [default: UTC]")
@click.option("--date-order", type=click.Choice(get_args(DateOrder)), help="For a date such as 03/04/2026.")
@database_options
def import_games(
    paths: tuple[Path, ...], key: str | None, database_url: str | None, data_dir: str | None, **options: str | None
) -> None:
    """Bring in files or folders of games, score sheets, records and results.

    It needs no running server. Good games are stored, and what is refused is listed. Running it again stores nothing
    twice.
    """
    with plain_errors():
        files = {file: file.stat().st_size for path in paths for file in (_files_in(path) if path.is_dir() else [path])}
    if not files:
        raise click.ClickException(f"There is nothing to import: no file's name ends in {', '.join(SUFFIXES)}.")
    with database(writes=True, database_url=database_url, data_dir=data_dir) as settings:
        read_zone(options["tz"])
        counts = asyncio.run(_import_all(settings, key, options, files))
    click.echo(f"Games added: {counts['added']:,}. Already here: {counts['here']:,}. Refused: {counts['refused']:,}.")
    raise SystemExit(1 if counts["refused"] else 0)


def _say(line: str) -> None:
    """Through `sys.stdout` as it now is, so that the progress bar stays below. A file's text controls no terminal."""
    click.echo(re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", "?", line), file=sys.stdout)


def _files_in(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "~$")):  # hidden, or the lock on an open workbook
            continue
        if path.is_dir() and not path.is_symlink():
            yield from _files_in(path)
        elif path.is_file() and path.suffix.lower() in SUFFIXES:
            yield path
        else:
            _say(f"{path}: Skipped. To import it, name it.")


async def _import_all(
    settings: Settings, key: str | None, options: dict[str, Any], files: dict[Path, int]
) -> Counter[str]:
    runtime = Runtime(settings)
    async with runtime.running():
        if key:
            caller = await runtime.authenticator.identify(key.strip())
            caller.require_key("app", "referee", to="import games")
        else:
            [(secret,)] = await runtime.database.rows("imports/secret")
            caller = Caller("admin", "importer", proof=proof_of(secret), app=ADMIN_APP)
        console = Console(stderr=True)
        with Progress(
            console=console, transient=True, disable=not console.is_terminal, redirect_stdout=sys.stdout.isatty()
        ) as progress:
            job = _Import(runtime, caller, options, progress, sum(files.values()))
            for path, size in files.items():
                await job.take(path, size)
    return job.counts


class _Import:
    def __init__(
        self, runtime: Runtime, caller: Caller, options: dict[str, Any], progress: Progress, total_bytes: int
    ) -> None:
        self._runtime, self._caller, self._options = runtime, caller, options
        self._progress, self._bar, self._done_bytes = progress, progress.add_task("Importing", total=total_bytes), 0
        self.counts: Counter[str] = Counter()

    async def take(self, path: Path, size: int) -> None:
        try:
            with path.open("rb") as file:
                start = file.read(_START_BYTES).replace(b"\0", b"")  # so that UTF-16 looks the same
                file.seek(0)
                if _GAME_LINES.search(start):
                    await self._take_lines(path, file)
                else:
                    await self._take_whole(path, file.read(MAX_RECORD_BYTES + 1), bool(_ONE_RESULT.match(start)))
        except EXPLAINED as error:
            if is_outage(error):
                raise click.ClickException(
                    f"The import stopped in {path} ({error.code}). Run it again: each game is stored once."
                ) from None
            self._refuse(str(path), error.code, error.detail)
        except OSError as error:
            self._refuse(str(path), "unreadable_file", f"{error.strerror or error}.")
        self._done_bytes += size
        self._progress.update(self._bar, completed=self._done_bytes)

    async def _take_lines(self, path: Path, file: BinaryIO) -> None:
        query = strict_json.convert({name: self._options[name] for name in LinesQuery.__struct_fields__}, LinesQuery)
        async with aclosing(self._runtime.importer.import_chunks(self._caller, file, query)) as chunks:
            async for outcomes in chunks:
                for each in outcomes:
                    if each.code is None:
                        self.counts["added" if each.created else "here"] += 1
                    else:
                        move = "" if each.index is None else f" moves[{each.index}]:"
                        self._refuse(f"{path}:{each.line}", each.code, f"{move} {each.detail}".lstrip())
                self._progress.update(self._bar, completed=self._done_bytes + file.tell())

    async def _take_whole(self, path: Path, data: bytes, is_one_result: bool) -> None:
        _check_size(data, MAX_RECORD_BYTES)
        # An unfinished sheet or a single result would be a new game each time, so the same file counts once.
        key = idempotency_key(
            self._caller.proof, "import", msgspec.json.encode(self._options, order="sorted") + data, b""
        )
        seen = await self._runtime.database.rows("imports/was_served", {"request": key.digest})
        created, notes = await self._store(data, key, is_one_result)
        self.counts.update("added" if each and not seen else "here" for each in created)
        for note in notes:
            _say(f"{path}: Note: {note}")

    async def _store(self, data: bytes, key: IdempotencyKey, is_one_result: bool) -> tuple[list[bool], list[str]]:
        """Whether each of the file's games is new, and the notes on how it was read."""
        runtime, query = self._runtime, strict_json.convert(self._options, ResultsQuery)
        if is_one_result:
            result = decode_json(read_text(data, query.encoding).encode(), NewResult)
            entered = await runtime.results.enter_one(self._caller, result, query, key)
        else:
            try:
                heading = strict_json.convert(self._options, Heading)
                parts = runtime.database, runtime.games, runtime.card_sets, runtime.workers
                imported = await import_file(*parts, self._caller, data, heading, key)
                return [imported.created], imported.notes
            except Malformed as error:
                if error.code != "no_header":
                    raise
            _check_size(data, MAX_FILE_BYTES)
            try:
                entered = await runtime.results.enter_file(self._caller, data, query, key)
            except Malformed as error:
                if error.code != "no_header":
                    raise
                raise Malformed("no_header", f"{error.detail} A score sheet's has `seat` and `type`.") from None
        return [result.created for result in entered.results], entered.notes

    def _refuse(self, place: str, code: str, detail: str) -> None:
        self.counts["refused"] += 1
        _say(f"{place}: {detail} ({code})")


def _check_size(data: bytes, max_bytes: int) -> None:
    if len(data) > max_bytes:
        raise Malformed("body_too_large", f"A file of this kind may hold at most {max_bytes:,} bytes.")
