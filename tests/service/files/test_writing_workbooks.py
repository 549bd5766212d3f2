"""Workbooks that tablelog writes. `TABLELOG_TEST_LIBREOFFICE=1` also opens them, and CSV, in a real LibreOffice."""

import csv
import io
import os
import subprocess
from datetime import datetime
from uuid import uuid4

import pytest
from python_calamine import CalamineWorkbook

from projections.workbook import XLSX, write_workbook
from tests.support.scorekeeper import script
from tests.support.server import Game, ok, refused
from tests.support.sheets import csv_sheet, walkover
from tests.support.workbooks import edited, xlsx

TEXTS = [
    "=1+1",
    "+49 30",
    "@me",
    "007",
    "1-2",
    "TRUE",
    "http://a.example",
    "{=A1}",
    "<r><t>&</t></r>",
    "_x0041_",
    "Zoë 山",
]
in_libreoffice = pytest.mark.skipif(
    not os.environ.get("TABLELOG_TEST_LIBREOFFICE"), reason="set TABLELOG_TEST_LIBREOFFICE=1, with soffice on the path"
)


def cells(workbook):
    return CalamineWorkbook.from_filelike(io.BytesIO(workbook)).get_sheet_by_index(0).to_python()


def leaderboard(app, form):
    response = app.get("/v1/stats/immunity/leaderboard", format=form, fresh=True)
    assert response.status_code == 200, response.text
    return response


def card_set_of(texts):
    cards = [
        {"id": f"c{n}", "name": text, "type": "cell", "decks": ["own"], "attack": 1, "hp": 1, "defends": True}
        for n, text in enumerate(texts)
    ]
    germ = {"id": "flu", "name": "'=Flu", "type": "pathogen", "attack": 1, "hp": 5}
    return {"game": "immunomon", "name": f"set-{uuid4().hex}", "version": 1, "cards": [*cards, germ]}


def test_text_stays_text_and_other_values_keep_their_type():
    moment = datetime.fromisoformat("2026-03-04T19:30+01:00")
    [texts, values] = cells(write_workbook({"rows": [TEXTS, [7, 0.25, True, None, moment]]}))
    assert texts == TEXTS
    assert values[:5] == [7, 0.25, True, "", datetime.fromisoformat("2026-03-04T18:30")]


def test_a_statistic_downloads_as_a_workbook_with_the_figures_of_its_json(app):
    script().entered(app, players=["=1+1", "007"])
    response, rows = leaderboard(app, "xlsx"), leaderboard(app, "json").json()["rows"]
    header, *body = cells(response.content)
    assert (response.headers["content-type"], header) == (XLSX, list(rows[0]))
    assert body == [["" if value is None else value for value in row.values()] for row in rows]
    assert {row[header.index("player")] for row in body} == {"=1+1", "007"}


def test_a_card_set_downloads_as_a_workbook_that_uploads_as_the_same_set(app):
    stored = ok(app.post("/v1/card-sets", card_set_of(TEXTS)))
    book = app.request("GET", f"/v1/card-sets/{stored['name']}", {"accept": XLSX}).content
    assert ok(app.post("/v1/card-sets", book)) == stored


def test_a_card_set_takes_an_encoding_and_says_what_it_skipped(app):
    sheet = "Мои карты\nid,name,type,decks,attack,hp\nnk,Клетка,cell,own,1,1\nflu,Грипп,pathogen,,1,5".encode("cp1251")
    query = {"game": "immunomon", "name": "mine", "version": 1, "dry_run": True}
    assert refused(app.post("/v1/card-sets", sheet, **query)) == (400, "unreadable_file")
    read = ok(app.post("/v1/card-sets", sheet, encoding="cp1251", **query))
    assert read["notes"] == ["Row 1 was skipped as a title: 'Мои карты'."]


@pytest.fixture(scope="module")
def saved_as(tmp_path_factory):
    """Opens a file in LibreOffice, and saves it in another format."""
    folder = tmp_path_factory.mktemp("libreoffice")

    def convert(data, suffix, wanted):
        (folder / f"file.{suffix}").write_bytes(data)
        target = "csv:Text - txt - csv (StarCalc):44,34,76" if wanted == "csv" else wanted  # comma, quote, UTF-8
        command = ["soffice", f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless"]
        command += ["--infilter=CSV:44,34,76"] * (suffix == "csv")
        subprocess.run([*command, "--convert-to", target, "--outdir", "out", f"file.{suffix}"], cwd=folder, check=True)
        return (folder / "out" / f"file.{wanted}").read_bytes()

    return convert


@in_libreoffice
def test_libreoffice_runs_no_name_as_a_formula(app, saved_as):
    script().entered(app, players=["=1+1", "Zoë"])
    for form, names in (("csv", {"'=1+1", "Zoë"}), ("xlsx", {"=1+1", "Zoë"})):
        header, *rows = cells(saved_as(leaderboard(app, form).content, form, "ods"))
        assert {row[header.index("player")] for row in rows} == names
    shown = saved_as(write_workbook({"rows": [TEXTS]}), "xlsx", "csv").decode()
    assert list(csv.reader(shown.splitlines())) == [TEXTS]


@in_libreoffice
def test_a_card_set_that_libreoffice_saved_is_the_same_set(app, saved_as):
    stored = ok(app.post("/v1/card-sets", card_set_of(TEXTS)))
    book = app.get(f"/v1/card-sets/{stored['name']}", format="xlsx").content
    for form in ("ods", "xlsx"):
        assert ok(app.post("/v1/card-sets", saved_as(book, "xlsx", form)))["hash"] == stored["hash"]
    starter = app.get("/v1/card-sets/immunowars-starter@1", format="csv").content
    mine = {"name": "mine", "dry_run": True}
    expected = ok(app.post("/v1/card-sets", starter, **mine))
    assert ok(app.post("/v1/card-sets", saved_as(starter, "csv", "ods"), **mine)) == expected


@in_libreoffice
@pytest.mark.parametrize("form", ["ods", "xlsx"])
def test_a_sheet_that_libreoffice_saved_is_the_same_game(app, saved_as, form):
    first = ok(app.post("/v1/records", saved_as(csv_sheet("date,2025-03-04").encode(), "csv", form)))
    assert first["scores"] == script().scores
    assert Game(app, first).events()[-1]["played_at"] == "2025-03-04T12:00:00.000Z"
    rows = list(csv.reader(walkover(seat="=NA()").decode().splitlines()))
    failed = saved_as(edited(xlsx(*rows), b"</f><v>0</v>", b"</f>"), "xlsx", form)
    assert "'#N/A'" in app.post("/v1/records", failed).json()["detail"]


def test_a_whole_number_that_a_spreadsheet_would_round_is_text():
    rows = [[10**15 - 1, 2**53 + 1, -(2**63), 10**400]]
    assert cells(write_workbook({"Rows": rows})) == [[10**15 - 1, "9007199254740993", str(-(2**63)), str(10**400)]]
