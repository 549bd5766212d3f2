"""`tablelog import`, and imports that are killed."""

import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import httpx
import psycopg
import pytest

from service.access.callers import ADMIN_APP
from service.importing.lines import CHUNK_LINES
from tests.support.imports import as_file, game_line, walkover_line
from tests.support.results import history
from tests.support.scorekeeper import script
from tests.support.server import TABLELOG, environment, ok
from tests.support.sheets import csv_sheet
from tests.support.watching import eventually


def total(app):
    return len(ok(app.get("/v1/games", limit=200))["games"])


def test_a_folder_of_every_kind_of_file_comes_in_once_and_what_is_refused_is_listed(server, app, tmp_path):
    moves = script().bodies
    files = {
        "games.jsonl": as_file(game_line(1), game_line(moves=[moves[0], moves[0]]), game_line(2)),
        "windows.json": as_file(game_line(3)).decode().encode("utf-16"),
        "spring/sheet.CSV": csv_sheet().encode("cp1252"),
        "spring/unfinished.csv": csv_sheet().rpartition("\n")[0].encode(),
        "spring/record.jsonl": script(seed=4).entered(other := server.admin.new_key("app")).record(other),
        "results.csv": b"Game,Date,Player 1,Score 1,Player 2,Score 2\nImmunity,2025-03-04,Ana,3,Bo,5\n",
        "result.json": b'{"game": "immunity", "players": ["Cy", "Di"], "scores": [1, 2]}',
        "shopping.csv": b"eggs,6\n",
        "notes.md": b"Spring",
        ".hidden.csv": b"",
    }
    (tmp_path / "spring").mkdir()
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    first, again = (server.run("import", tmp_path, "--key", app.credential) for _ in range(2))
    *listed, summary = first.stdout.replace(f"{tmp_path}/", "").splitlines()
    assert (first.returncode, summary) == (1, "Games added: 7. Already here: 0. Refused: 3."), first.stderr
    for start, end in [
        ("notes.md: Skipped", ""),
        ("games.jsonl:2: moves[1]: ", ")"),
        ("shopping.csv: No header row", "(no_header)"),
        ("spring/record.jsonl: ", "(game_exists)"),  # it is the other app's
        ("spring/sheet.CSV: Note: The file was read as windows-1252", ""),
    ]:
        assert any(line.startswith(start) and line.endswith(end) for line in listed), listed
    assert (again.stdout.splitlines()[-1], total(app)) == ("Games added: 0. Already here: 7. Refused: 3.", 7)


@pytest.mark.parametrize("killed", ["command", "server"])
def test_an_import_that_is_killed_and_run_again_stores_each_game_once(start_server, tmp_path, killed):
    server, count = start_server(), 3 * CHUNK_LINES
    lines = tmp_path / "games.jsonl"
    lines.write_bytes(as_file(*(walkover_line([f"A{n}", f"B{n}"]) for n in range(count))))
    with (
        psycopg.connect(server.database_url, autocommit=True) as database,
        psycopg.connect(server.database_url) as blocker,
    ):
        # The second chunk comes to wait for this player, in the middle of its commit.
        blocker.execute("SET session_replication_role = replica")  # or a trigger would take the append lock
        blocker.execute(
            "INSERT INTO players (app, external_id, name) VALUES (%s, %s, '')", [ADMIN_APP, f"A{CHUNK_LINES + 5}"]
        )

        def wait_for_the_second_chunk():
            waiting = "SELECT FROM pg_stat_activity WHERE wait_event = 'transactionid' AND datname = current_database()"
            eventually(lambda: database.execute(waiting).rowcount, "the second chunk", timeout_s=120)

        if killed == "command":
            settings = environment(database_url=server.database_url, data_dir=server.data_dir)
            with subprocess.Popen([*TABLELOG, "import", lines], env=settings) as process:
                wait_for_the_second_chunk()
                process.kill()
        else:
            with ThreadPoolExecutor() as threads:
                headers = {"Authorization": f"Bearer {server.admin.credential}"}
                sent = threads.submit(
                    httpx.post,
                    f"{server.url}/v1/imports",
                    content=lines.read_bytes(),
                    headers=headers,
                    timeout=120,
                    trust_env=False,
                )
                wait_for_the_second_chunk()
                server.stop(signal.SIGKILL)
            assert isinstance(sent.exception(), httpx.TransportError)
        blocker.rollback()
        again = server.run("import", lines)
        assert (again.returncode, again.stdout) == (
            0,
            f"Games added: {count - CHUNK_LINES}. Already here: {CHUNK_LINES}. Refused: 0.\n",
        ), again.stderr
        stored = "SELECT count(*), count(DISTINCT player), (SELECT count(*) FROM events) FROM seats"
        assert database.execute(stored).fetchone() == (2 * count, 2 * count, 2 * count)


def test_exports_and_tables_with_their_own_headings_come_in(server, app, tmp_path):
    def run(path, *flags):
        return server.run("import", path, "--key", app.credential, *flags).stdout

    seat = '<players><player name="Ida" score="{}" win="1"/></players>'
    plays = (f'<play id="{n}" date="2025-01-03"><item name="Ebb"/>{seat.format(n)}</play>' for n in ("7", "many"))
    (tmp_path / "plays.xml").write_text(f"<plays>{''.join(plays)}</plays>")
    (tmp_path / "export.json").write_bytes(history(3))
    assert "add `--new-titles`" in run(tmp_path)
    assert run(tmp_path, "--new-titles", "--skip-faulty").endswith("Games added: 4. Already here: 0. Refused: 1.\n")
    (tmp_path / "export.json").write_bytes(history(5))
    assert run(tmp_path / "export.json", "--new-titles").endswith("Games added: 2. Already here: 3. Refused: 0.\n")
    (races := tmp_path / "races.csv").write_text("Driver,Finish\nIda,2\nJon,1\n")
    assert "added: 1." in run(races, "--game", "ebb", "--columns", "player:Driver,place:Finish")
