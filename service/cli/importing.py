"""`tablelog import`. It does what the API's routes do, straight on the database."""

import asyncio
import re
import shlex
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
from domain.match.winning import Wins
from domain.record.format import MAX_RECORD_BYTES
from domain.strict_json import Malformed
from service.access.callers import ADMIN_APP, Caller, proof_of
from service.app.runtime import Runtime
from service.cli.session import database, database_options, plain_errors
from service.club.results.entry import is_export
from service.club.results.file_task import FileOutcome, FileTask
from service.club.results.shapes import EnteredResults, NewResult, ResultsQuery
from service.files.numbers import DecimalMark
from service.files.text import read_text
from service.files.times import DateOrder, read_zone
from service.http.requests import decode_json
from service.importing.lines import LinesQuery
from service.importing.one_game import Imported, import_file
from service.importing.sheets import is_outage
from service.problems import EXPLAINED, ignoring
from service.settings import Settings
from service.sheets.heading import Heading
from service.store.idempotency import IdempotencyKey, idempotency_key

SUFFIXES = (".csv", ".json", ".jsonl", ".ndjson", ".ods", ".tsv", ".xlsx", ".xml")  # that are read in a folder
_START_BYTES = 64 * 1024
# Only a line of games holds `moves`, and only a result has its outcome and no move.
_GAME_LINES = re.compile(rb'"moves"\s*:\s*\[\s*\{')
_ONE_RESULT = re.compile(rb'\W*\{(?!.*"(?:move|record|expect)"\s*:).*"(?:scores|places|winners)"\s*:', re.DOTALL)

_XML, _JSON = re.compile(rb"\W*?<[?!p]"), re.compile(rb"\W*?\{")


@click.command("import")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--key", envvar="TABLELOG_KEY", help="A key of the app that gets the games.  [default: the admins' app]")
@click.option("--game", help="The game of sheets and results that do not say it.")
@click.option("--encoding", help="The character set of files that are not Unicode, such as windows-1251.")
@click.option("--tz", help="The zone of times that have no offset.  [default: UTC]")
@click.option("--date-order", type=click.Choice(get_args(DateOrder)), help="For a date such as 03/04/2026.")
@click.option("--columns", help="Which column of results holds what, such as player:Racer,place:Finish.")
@click.option("--ignore", help="The columns of results to leave out, with commas.")
@click.option(
    "--decimal", type=click.Choice(get_args(DecimalMark)), help="The decimal mark, for a score such as 1,234."
)
@click.option("--new-titles", is_flag=True, help="Make a title of each game that is not known.")
@click.option("--wins", type=click.Choice(get_args(Wins)), help="How a new title is won, where the file does not tell.")
@click.option("--skip-faulty", is_flag=True, help="Store a file's good results, and list the others.")
@database_options
def import_games(
    paths: tuple[Path, ...], key: str | None, database_url: str | None, data_dir: str | None, **options: Any
) -> None:
    """Bring in files or folders of games, score sheets, records and results, and exports of BG Stats and BoardGameGeek.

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


def _with_flags(text: str) -> str:
    """The API's `?new_titles=true` is `--new-titles` here."""

    def flag(found: re.Match[str]) -> str:
        value = "" if found[2] in ("", "true") else f" {shlex.quote(found[2])}"
        return f"`--{found[1].replace('_', '-')}{value}`"

    return re.sub(r"`\?(columns|ignore|decimal|new_titles|date_order|game|encoding|tz)=([^`]*)`", flag, text)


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
                    await self._take_whole(path, file.read(MAX_RECORD_BYTES + 1), start)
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

    async def _take_whole(self, path: Path, data: bytes, start: bytes) -> None:
        _check_size(data, MAX_RECORD_BYTES)
        # An unfinished sheet or a single result would be a new game each time, so the same file counts once.
        given = {name: value for name, value in self._options.items() if value or name in Heading.__struct_fields__}
        key = idempotency_key(self._caller.proof, "import", msgspec.json.encode(given, order="sorted") + data, b"")
        seen = await self._runtime.database.rows("imports/was_served", {"request": key.digest})
        entered = await self._store(data, start, key)
        if isinstance(entered, EnteredResults):
            self.counts.update("added" if each.created and not seen else "here" for each in entered.results)
            for fault in entered.faulty:
                self._refuse(str(path), fault.code, fault.detail)
        else:
            self.counts["added" if entered.created and not seen else "here"] += 1
        for note in entered.notes:
            _say(f"{path}: Note: {_with_flags(note)}")

    async def _store(self, data: bytes, start: bytes, key: IdempotencyKey) -> EnteredResults | Imported:
        runtime, query = self._runtime, strict_json.convert(self._options, ResultsQuery)
        is_results = bool(query.columns or _XML.match(start) or (_JSON.match(start) and is_export(start)))
        if _ONE_RESULT.match(start) and not is_export(start):
            result = decode_json(read_text(data, query.encoding).encode(), NewResult)
            return await runtime.results.enter_one(self._caller, result, query, key)
        if not is_results:
            given = {name: value for name, value in self._options.items() if name in Heading.__struct_fields__}
            parts = runtime.database, runtime.games, runtime.card_sets, runtime.workers
            with ignoring(Malformed, "no_header"):
                return await import_file(*parts, self._caller, data, strict_json.convert(given, Heading), key)
        try:
            # A file of results is compared with what is here, so it needs no key.
            return await runtime.results.enter_file(FileTask(self._caller, data, query), _entered)
        except Malformed as error:
            if error.code != "no_header" or is_results:
                raise
            raise Malformed("no_header", f"{error.detail} A score sheet has `seat` and `type`.") from None

    def _refuse(self, place: str, code: str, detail: str) -> None:
        self.counts["refused"] += 1
        _say(f"{place}: {_with_flags(detail)} ({code})")


def _entered(outcome: FileOutcome) -> EnteredResults:
    return outcome.entered


def _check_size(data: bytes, max_bytes: int) -> None:
    if len(data) > max_bytes:
        raise Malformed("body_too_large", f"A file of this kind may hold at most {max_bytes:,} bytes.")
