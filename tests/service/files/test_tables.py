"""Bytes in and rows out, from CSV in any encoding and from workbooks."""

import random
from datetime import date, datetime, time

import pytest

from domain.names import clean_name
from domain.strict_json import Malformed
from service.files.spreadsheet import read_spreadsheet
from tests.support.workbooks import edited, ods, xlsx, zipped

TABLE = [["Club night"], [], ["Name", "Score"], ["Иван", "3"]]


def read(data, **options):
    return read_spreadsheet(data, lambda columns: "name" in columns, "the column `name`", 100, **options)


def refusal(data, **options):
    with pytest.raises(Malformed) as caught:
        read(data, **options)
    return f"{caught.value.code}: {caught.value.detail}"


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("Иван", "windows-1251"),
        ("Ян", "windows-1251"),
        ("Я", "windows-1251"),
        ("Иван", "koi8-r"),
        ("Łukasz", "windows-1250"),
        ("Michał", "windows-1250"),
        ("Dvořák", "windows-1250"),
        ("Yılmaz", "windows-1254"),
        ("Ayşe", "windows-1254"),
        ("Νίκος", "windows-1253"),
        ("שרה", "windows-1255"),
        ("山田", "shift_jis"),
        ("王伟", "gbk"),
        ("민수", "euc-kr"),
        ("José", "macintosh"),
        ("José", "cp850"),
    ],
)
def test_another_code_page_is_asked_for_and_then_read(name, encoding):
    data = f"name,score\n{name},3\n".encode(encoding)
    assert "line 2" in refusal(data)
    assert "`?encoding=" in refusal(data)
    assert read(data, encoding=encoding).rows[0].cells["name"] == name


@pytest.mark.parametrize(
    "text", ["José", "Zoë Müller", "Conceição", "Søren Ås", "Hämäläinen", "O’Neil – “Bo” à 5 €", "ÉLODIE", "¿Qué? ×2"]
)
def test_western_text_needs_no_encoding_and_the_guess_is_told(text):
    table = read(f"name\n{text}\n".encode("cp1252"))
    assert (table.rows[0].cells["name"], table.encoding) == (text, "windows-1252")


def test_a_mark_counts_before_the_stated_encoding():
    assert read("name\nИван".encode("utf-8-sig"), encoding="cp1251").rows[0].cells == {"name": "Иван"}


@pytest.mark.parametrize("encoding", ["klingon", "punycode", "unicode_escape", "zlib", "a\0b"])
def test_only_a_character_set_is_an_encoding(encoding):
    assert refusal(b"name\nBo", encoding=encoding).startswith("invalid_field: `encoding`")


def test_text_that_is_not_in_its_encoding_is_refused_at_its_line():
    assert "Line 3 is not text in utf-8" in refusal(b"name\nBo\nZo\xeb", encoding="utf8")
    assert "cannot be told" in refusal("name\nZoë\n".encode() + b"Jos\xe9")


@pytest.mark.parametrize("make", [xlsx, ods])
def test_a_workbook_reads_like_its_csv(make):
    book, plain = read(make(*TABLE)), read("\n".join(map(",".join, TABLE)).encode())
    assert (book.above, book.columns, book.rows) == (plain.above, plain.columns, plain.rows)
    assert (book.rows[0].number, book.worksheet) == (4, "Sheet1")


def test_typed_cells_become_the_text_that_was_meant():
    cells = [3, 0.1 + 0.2, True, date(2026, 3, 4), datetime.fromisoformat("2026-03-04 19:30"), time(19, 30), "007"]
    table = read(xlsx(["name"], *([cell] for cell in cells)))
    texts = ["3", "0.3", "true", "2026-03-04", "2026-03-04T19:30:00", "19:30:00", "007"]
    assert [row.cells["name"] for row in table.rows] == texts


def test_a_formula_is_never_read_as_empty():
    book = xlsx(["name"], ["=1/0"])
    failed = edited(book, b'"A2"><f>1/0</f><v>0</v>', b'"A2" t="e"><f>1/0</f><v>#DIV/0!</v>')
    assert read(failed).rows[0].cells == {"name": "#DIV/0!"}
    assert "Row 2 holds a formula that was never calculated" in refusal(edited(book, b"</f><v>0</v>", b"</f><v/>"))


def test_the_zero_that_a_library_saves_for_a_formula_is_no_score():
    book = xlsx(["name", "score"], ["Ana", 0], ["Bo", "=20+11"])
    assert "Row 3 holds a formula that was never calculated" in refusal(book)
    assert read(edited(book, b"</f><v>0</v>", b"</f><v>31</v>")).rows[1].cells["score"] == "31"
    saved_by_excel = edited(xlsx(["name"], ["=1-1"]), b' fullCalcOnLoad="1"', b"")
    assert read(saved_by_excel).rows[0].cells == {"name": "0"}


def test_text_that_looks_like_the_mark_of_an_error_stays_as_it_is():
    text = 'c t="e" office:string-value="" calcext:value-type="error"'
    for book in (xlsx(["name"], [text], [f"<{text}>"]), ods(["name"], [text], [f"<{text}>"])):
        assert [row.cells["name"] for row in read(book).rows] == [text, f"<{text}>"]


@pytest.mark.parametrize(
    ("start", "repeated", "cause"),
    [
        (b"", b"ab,", "Row 1 is longer than 1,048,576 characters"),
        (b"name\n", b",", "Row 2 is longer"),
        (b"name\n", b"ab," * 999 + b'"\n",', "Row 2 is longer"),
        (b"name\n", b"\n", "at most 1,100,000 lines"),
        (b"name\n", b"\r\n", "at most 1,100,000 lines"),
        (b"name\n", b"\t," * 199 + b"\n", "at most 2,000,000 filled cells"),
    ],
    ids=["cells", "commas", "quoted newlines", "blank lines", "windows lines", "blank cells"],
)
def test_a_huge_file_is_refused_for_its_cause(start, repeated, cause):
    assert cause in refusal(start + repeated * (5_000_000 // len(repeated)))


def test_the_worksheet_with_the_table_is_found_and_two_are_a_question():
    assert read(xlsx(Notes=[["Read me"]], Old=TABLE, Night=TABLE, hidden=["Old"])).worksheet == "Night"
    two = xlsx(One=TABLE, Two=TABLE)
    assert "'One', 'Two' could each be meant" in refusal(two)
    assert read(two, worksheet="two").worksheet == "Two"
    assert "'Three' is not one of 'One', 'Two'" in refusal(two, worksheet="Three")


def test_a_column_with_no_heading_is_reported():
    assert read(b"name,,score\nBo,late,3").unheaded == ["B"]


def test_a_quotation_mark_that_would_swallow_the_later_rows_is_refused():
    assert "Row 2 is not valid CSV: a quotation mark is never closed" in refusal(b'name,note\nAna,"late\nBo,\n')
    assert [row.cells["name"] for row in read(b'```csv\nname,note\nAna,"two\nlines"\nBo,\n```').rows] == ["Ana", "Bo"]


def repeated(rows, columns, text):
    return (
        f'<table:table-row table:number-rows-repeated="{rows}"><table:table-cell office:value-type="string" '
        f'table:number-columns-repeated="{columns}"><text:p>{text}</text:p></table:table-cell></table:table-row>'
    )


TOO_LARGE = {
    "far corner": lambda: edited(xlsx(*TABLE), b'r="B4"', b'r="XFD1048576"'),
    "shared text": lambda: xlsx(*[["x" * 30_000] * 40] * 40),
    "unpacked": lambda: zipped({"content.xml": b" " * (33 << 20)}),
    "repeated cells": lambda: ods(repeated(1_000_000, 16_000, "x")),
    "repeated text": lambda: ods(repeated(900, 900, "x" * 1000)),
    "spaces": lambda: ods(repeated(1, 1, '<text:s text:c="2000000000"/>')),
}


@pytest.mark.parametrize("what", TOO_LARGE)
def test_a_small_file_that_unfolds_into_a_huge_one_is_refused(what):
    assert refusal(TOO_LARGE[what]()).startswith("workbook_too_large")


def test_empty_formatted_rows_to_the_end_of_a_worksheet_cost_nothing():
    cells = '<table:table-cell table:number-columns-repeated="1024"/>'
    rest = f'<table:table-row table:number-rows-repeated="1048000">{cells}'
    assert len(read(ods(*TABLE, rest + "</table:table-row>")).rows) == 1


def test_what_is_no_workbook_is_refused():
    for data in (xlsx(*TABLE)[:900], zipped({"word/document.xml": "<a/>"}), b"\xd0\xcf\x11\xe0" + bytes(600)):
        assert refusal(data).startswith("unreadable_file")


def test_a_damaged_workbook_is_read_or_refused():
    chance, outcomes = random.Random(1), set()
    for whole in (xlsx(*TABLE), ods(*TABLE)) * 60:
        data = bytearray(whole)
        data[chance.randrange(4, len(data))] ^= 1 << chance.randrange(8)
        try:
            outcomes.add(read(bytes(data)).rows[0].cells["name"])
        except Malformed:
            outcomes.add("refused")
    assert outcomes == {"Иван", "refused"}


def test_a_bare_name_has_one_spelling():
    assert {clean_name(name) for name in ("Zoë B", " Zoe\u0308  B\u200b", "\ufeffZoë\xa0B\n")} == {"Zoë B"}
