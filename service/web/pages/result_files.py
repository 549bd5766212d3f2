"""Entering a file of results, after a preview beside which its columns are chosen."""

from litestar import Response, post
from litestar.di import NamedDependency
from msgspec import Struct
from msgspec.structs import replace

from domain import strict_json
from domain.match.narration import counted
from domain.message import Message
from service.access.callers import Caller
from service.club.players import Players
from service.club.results.entry import ResultEntry
from service.club.results.file_task import Change, FileOutcome, FileTask
from service.club.results.reading import columns_of
from service.club.results.shapes import ResultsQuery, StoredResult
from service.club.results.table_header import ColumnOutline
from service.club.tags import with_tidy_tags
from service.club.titles import app_titles
from service.files.spreadsheet import MAX_COLUMNS
from service.games.commands.handler import CommandOptions
from service.games.commands.runner import CommandRunner
from service.http.control_bodies import ResultBody
from service.http.requests import StrictRequest
from service.problems import EXPLAINED, Problem, as_problem
from service.store.database import Database
from service.web import namesakes
from service.web.actions import done, is_confirmed
from service.web.requests import MAX_FORM_OVERHEAD, Fields, Upload
from service.web.responses import link, render
from service.workers import WorkerPool

MAX_BYTES = 24 * 2**20  # a form is held whole, outside the API's bound on uploads; the API takes larger files
MAX_SHOWN = 50
MEANINGS = {
    "player": "Player",
    "score": "Score",
    "place": "Place",
    "winner": "Winner",
    "table": "Table or match",
    "game": "Game",
    "played_at": "Date",
    "time": "Time",
    "round": "Round",
    "side": "Partners",
    "finisher": "Name in the next place",
    "finishing_order": "All names, in order",
    "player_score": "This person's score",
    "id": "Player's id",
    "tags": "Tags",
    "card_set": "Card set",
}
_COLUMN, _AMEND = "column-", "amend-"
_REASON = "Corrected in a file of results"


class Preview(Struct):
    """What the page shows of a file, which may have thousands of results."""

    added: int
    here_already: int
    results: list[StoredResult]  # the first new ones
    changes: list[tuple[Change, StoredResult]]
    faulty: int
    faults: list[Message]  # of the first
    notes: list[str]
    new_players: list[str]
    ignored_columns: list[str]
    unknown_games: list[str]
    titles: dict[str, str]
    is_export: bool


def preview_of(outcome: FileOutcome) -> Preview:
    entered = outcome.entered
    changes = {change.index: (change, entered.results[change.index]) for change in outcome.changes}
    new = [each for index, each in enumerate(entered.results) if each.created and index not in changes]
    return Preview(
        entered.added,
        len(entered.results) - len(new) - len(changes),
        new[:MAX_SHOWN],
        list(changes.values()),
        len(entered.faulty),
        outcome.faults[:MAX_SHOWN],
        entered.notes[:MAX_SHOWN],
        entered.new_players[:1000],
        entered.ignored_columns,
        outcome.unknown_games[:1000],
        outcome.titles,
        outcome.is_export,
    )


@post("/file", request_max_body_size=MAX_BYTES + MAX_FORM_OVERHEAD)
async def enter_file(
    request: StrictRequest,
    upload: Upload,
    results: NamedDependency[ResultEntry],
    players: NamedDependency[Players],
    commands: NamedDependency[CommandRunner],
    workers: NamedDependency[WorkerPool],
    database: NamedDependency[Database],
) -> Response[bytes]:
    caller, app = request.user, request.user.require_key("app", "referee", to="enter results")
    form = await with_tidy_tags(database, app, upload.fields)
    query = _query(form)
    amended = {name.removeprefix(_AMEND) for name, text in form.items() if name.startswith(_AMEND) and text == "yes"}
    preview, problem = None, None
    try:
        task = FileTask(caller, upload.file, query, amended=amended, is_interactive=True)
        preview = await results.enter_file(task, preview_of)
    except EXPLAINED as error:
        problem = as_problem(error)
        if problem.code == "ambiguous_player" or not query.dry_run or problem.status not in (400, 422):
            return await namesakes.ask_which(problem, form, players, caller)
    if preview and not query.dry_run:
        changes = [change for change, _ in preview.changes if change.game in amended]
        notice = f"Entered {counted(preview.added, 'result')}.{await _amend(commands, caller, changes)}"
        return done(request, notice + f" Left out: {preview.faulty:,}." * bool(preview.faulty), back_to="/")
    if preview and preview.here_already and not (preview.added or preview.changes or preview.faulty):
        back_to = link("/results", {name: form.get(name) for name in ("game", "tags", "played_at")})
        return done(request, "Every result in this file is here already.", back_to=back_to)
    columns: list[ColumnOutline] = []
    if not (preview and preview.is_export):
        columns = await workers.run(app, columns_of, upload.file, query)
    if problem and not columns:
        raise problem
    return render(
        "results_preview.html",
        preview=preview,
        problem=problem,
        button=preview and _button(preview),
        columns=columns,
        meanings=MEANINGS,
        form=form,
        titles=sorted((await app_titles(database, app)).all(), key=lambda each: each.title.casefold()),
    )


def _query(form: Fields) -> ResultsQuery:
    """The preview lists the faulty results, and its button says that they are left out."""
    given = {name: text for name, text in form.items() if name in ResultsQuery.__struct_fields__}
    # The order pairs each player with a score, and Litestar does not keep that of a form's fields.
    chosen = [text for number in range(MAX_COLUMNS) if (text := form.get(f"{_COLUMN}{number}"))]
    worked_out = {
        "which": namesakes.chosen(form),
        "columns": ",".join(each for each in chosen if not each.startswith("ignore:")) or None,
        "ignore": ",".join(each.removeprefix("ignore:") for each in chosen if each.startswith("ignore:")) or None,
        "new_titles": "wins" in form,
    }
    query: ResultsQuery = strict_json.convert(given | worked_out, ResultsQuery)
    return replace(query, dry_run=not is_confirmed(form), skip_faulty=True)


def _button(preview: Preview) -> str | None:
    entered = preview.added + sum(not result.created for _, result in preview.changes)
    leaving = f", leave out {preview.faulty:,}" if preview.faulty else ""
    return f"Enter {counted(entered, 'result')}{leaving}" if entered else None


async def _amend(commands: CommandRunner, caller: Caller, changes: list[Change]) -> str:
    """Each is a command of its own. Once one is stored the file agrees with it, so sending it again amends nothing."""
    failures = []
    for change in changes:
        body = strict_json.convert(change.fields | {"reason": _REASON}, ResultBody)
        try:
            await commands.run(caller, change.game, body.handler(body.command(caller)), CommandOptions(with_view=False))
        except Problem as problem:
            if problem.status not in (409, 422):
                raise
            failures.append(f" One could not be amended: {problem.detail}")
    return f" Amended {counted(len(changes) - len(failures), 'result')}." * bool(changes) + "".join(failures[:3])
