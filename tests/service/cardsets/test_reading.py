"""One reader for JSON, TOML and CSV, and writers whose files read back to the same set."""

import csv
import io
import json
import random
import re
from pathlib import Path

import pytest
from msgspec.structs import replace

from service.cardsets.read import MAX_FILE_BYTES, Naming, read_card_set
from service.cardsets.shape import SET_TYPES
from service.cardsets.write import write_card_set
from service.problems import EXPLAINED, as_problem
from tests.support.cards import starter_set

FORMATS = ["json", "toml", "csv", "xlsx"]
SHEET = """\
game,immunomon
name,mine
version,1
id,name,type,decks,copies,attack,hp,defends,effects,ability_1_name,ability_1_effects
nk,Cellule tuée,cell,"own, spare",3,200,300,true,boost 50 trait=cell; draw 2,study,damage 100
flu,Flu,pathogen,,,250,500,,add_number 19,,
"""
CARDS = [
    {
        "id": "nk",
        "name": "Cellule tuée",
        "type": "cell",
        "decks": ["own", "spare"],
        "copies": 3,
        "attack": 200,
        "hp": 300,
        "defends": True,
        "effects": [{"do": "boost", "amount": 50, "trait": "cell"}, {"do": "draw", "count": 2}],
        "abilities": [{"name": "study", "effects": [{"do": "damage", "amount": 100}]}],
    },
    {
        "id": "flu",
        "name": "Flu",
        "type": "pathogen",
        "attack": 250,
        "hp": 500,
        "effects": [{"do": "add_number", "number": 19}],
    },
]
SET = {"game": "immunomon", "name": "mine", "version": 1, "cards": CARDS}
TOML = """\
# A comment [[[[[[[[[[[[[[[[[[[[
game = "immunomon"
name = "mine"
version = 1
[[cards]]
id = "nk"
name = "Cellule tuée"
type = "cell"
decks = ["own", "spare"]
copies = 3
attack = 200
hp = 300
defends = true
effects = "boost 50 trait=cell; draw 2"
abilities = [{ name = "study", effects = [{ do = "damage", amount = 100 }] }]
[[cards]]
id = "flu"
name = 'Flu'
type = "pathogen"
attack = 250
hp = 500
effects = ["add_number 19"]
"""


def problem_of(data):
    with pytest.raises(EXPLAINED) as raised:
        read_card_set(data if isinstance(data, bytes) else data.encode())
    return as_problem(raised.value)


def with_card(**changes):
    return json.dumps(SET | {"cards": [CARDS[0] | changes, CARDS[1]]})


def semicolons(text):
    out = io.StringIO()
    csv.writer(out, delimiter=";").writerows(csv.reader(io.StringIO(text)))
    return out.getvalue()


SAME_SET = {
    "json": json.dumps(SET).encode(),
    "json with a mark, indented": json.dumps(SET, indent=2).encode("utf-8-sig"),
    "json with null, a float and capitals": with_card(text=None, hp=300.0, type="Cell").encode(),
    "toml": TOML.encode(),
    "toml from Notepad": TOML.replace("\n", "\r\n").encode("utf-16"),
    "toml pasted from a chat": f"```toml\n{TOML}```\n".encode(),
    "csv": SHEET.encode(),
    "csv pasted from a page": SHEET.replace("e t", "e\xa0t").replace("200", "２００").replace("nk,", "ｎｋ,").encode(),
    "csv from a German Excel": semicolons(SHEET).replace("true", "WAHR").encode("cp1252"),
    "csv with a title and blank rows": ("My cards,,\n,,\n" + SHEET.replace("\n", "\n,,,\n")).encode(),
    "csv typed freely": SHEET.replace("ability_1_name", " Ability 1 Name")
    .replace("id,name,type", "ID,Name,Type")
    .replace("boost 50 trait=cell; draw 2", " Boost  amount = 50 Cell ;Draw 2;")
    .replace("pathogen", "PATHOGEN")
    .replace("nk,", "NK,")
    .replace("own, spare", "own spare")
    .replace("200", "200.00")
    .encode(),
    "csv with notes, and no first ability": SHEET.replace("ability_1", "ability_2")
    .replace("2_effects", "2_effects,Notes")
    .replace("damage 100", "damage 100,too strong?")
    .encode(),
}


@pytest.mark.parametrize("how", SAME_SET)
def test_every_format_and_way_of_saving_gives_the_same_set(how):
    assert json.loads(read_card_set(SAME_SET[how]).canonical()) == SET


def test_thousands_may_be_set_off_by_a_space():
    assert read_card_set(SHEET.replace("500", "2\u202f500").encode()).cards[1].hp == 2500


def test_a_sheet_can_be_named_from_outside():
    bare = SHEET.split("\n", 3)[3]
    assert "put a row `game,…` above the header" in problem_of(bare).detail
    assert json.loads(read_card_set(bare.encode(), Naming("immunomon", "mine", 1)).canonical()) == SET
    assert read_card_set(SHEET.encode(), Naming(name="id", version=7)).pin().version == 7


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("game", SET_TYPES)
def test_a_starter_set_written_out_reads_back_to_the_same_hash(game, form):
    assert read_card_set(write_card_set(starter_set(game), form)).pin() == starter_set(game).pin()


AWKWARD = [
    "=1+1",
    "'=1+1",
    "+x",
    "-x",
    "@x",
    "'",
    '"a";b,c\n[[cards]]\n\tgame = 1',
    "\\ ''' \"\"\" # [",
    "007",
    "🦠\u2028é",
]


@pytest.mark.parametrize("text", AWKWARD)
def test_any_text_survives_each_format_and_never_becomes_a_formula(text):
    card_set = replace(read_card_set(with_card(name=text, text=text).encode()), name="id", description=text)
    assert card_set.cards[0].text == text
    assert [read_card_set(write_card_set(card_set, form)) for form in FORMATS] == [card_set] * 4
    cells = [cell for row in csv.reader(io.StringIO(write_card_set(card_set, "csv").decode())) for cell in row]
    assert not [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))]


@pytest.mark.parametrize(
    ("old", "new", "status", "row", "detail"),
    [
        ("200", "lots", 400, 5, "Card `nk`, field `attack`: `lots` is not a whole number"),
        ("200", "1.000", 400, 5, "Card `nk`, field `attack`: `1.000` is not a whole number"),
        (",3,", ",61,", 400, 5, "Card `nk`, field `copies`: it must be from 1 to 60"),
        ("true", "maybe", 400, 5, "Card `nk`, field `defends`: `maybe` is neither true nor false"),
        ("pathogen", "pathogne", 400, 6, "field `type`: `pathogne` is not one of its values; did you mean `pathogen`"),
        ("attack", "atack", 400, 5, "Card `nk`: `atack` is not a field; did you mean `attack`"),
        ("flu,Flu", "flu,", 400, 6, "Card `flu`, field `name`: it is missing"),
        ("flu,Flu", ",Flu", 400, 6, "Card number 2, field `id`: it is missing"),
        ("flu,Flu", "bird flu,Flu", 400, 6, "field `id`: `bird flu` must be one word"),
        ("draw 2", "draww 2", 400, 5, "field `effects[1]`: `draww` is not an effect of this game; did you mean `draw`"),
        ("draw 2", "draw", 400, 5, "field `effects[1].count`: `draw` needs it"),
        ("draw 2", "draw 2 heal 5", 400, 5, "`heal` is one value too many for `draw`; put ; between effects"),
        ("draw 2", "draw cards=2", 400, 5, "`cards` is not a field of `draw`"),
        ("damage 100", "damage 0", 400, 5, "field `ability_1_effects[0].amount`: it must be from 1 to 100000"),
        ("ability_1_name", "abilities", 400, 5, "field `abilities`: give each in columns of its own"),
        ("add_number 19", "draw 1", 422, 6, "Card `flu`, field `effects`: `draw` is not an effect for a pathogen"),
        ("flu,Flu", "nk,Flu", 422, 6, "Card `nk`, field `id`: another card has this id"),
    ],
)
def test_an_error_in_a_sheet_names_the_row_the_card_the_field_and_the_cause(old, new, status, row, detail):
    problem = problem_of(SHEET.replace(old, new))
    assert (problem.status, problem.extra["row"]) == (status, row)
    assert problem.detail.startswith(f"Row {row}: Card ")
    assert detail in problem.detail


REFUSED = {
    "empty": (" \n", "unreadable_file", "empty"),
    "workbook": (b"PK\x03\x04", "unreadable_file", "not a workbook that can be read"),
    "prose": ("Dear Greg", "no_header", "`id`, `name` and `type`"),
    "cut json": (json.dumps(SET)[:-1], "malformed_json", "truncated"),
    "json comment": ("\n// mine\n" + json.dumps(SET), "malformed_json", "(line 2)"),
    "cut toml": (TOML[:-3], "malformed_toml", "Unterminated string"),
    "a list": (json.dumps(CARDS), "invalid_field", "a list is not a table"),
    "game": (json.dumps(SET | {"game": "immunity"}), "invalid_field", "`immunity` is not a game that takes"),
    "field": (json.dumps(SET | {"author": "me"}), "invalid_field", "`author` is not a field"),
    "no cards": (json.dumps(SET | {"cards": []}), "invalid_field", "at least one card"),
    "many cards": (json.dumps(SET | {"cards": [{}] * 601}), "invalid_field", "there are 601"),
    "key twice": (with_card().replace('"hp": 300', '"hp": 3, "hp": 300'), "invalid_field", "`nk`: `hp` is given twice"),
    "key twice by case": (with_card(HP=1), "invalid_field", "Card `nk`: `hp` is given twice"),
    "named twice": ("name,other\n" + SHEET, "invalid_row", "`name` is given more than once"),
    "true for 1": (with_card(hp=True), "invalid_field", "Card `nk`, field `hp`"),
    "many effects": (with_card(effects=["draw 1"] * 5), "invalid_field", "5 entries, and takes 0 to 4"),
    "long text": (with_card(text="x" * 1001), "invalid_field", "field `text`: it is 1001 characters long"),
    "blank name": (with_card(name=" "), "invalid_field", "field `name`: it is empty"),
    "raw NUL": (SHEET.replace("Flu", "F\0"), "invalid_text", "Line 6 holds a NUL"),
    "json NUL": (with_card(name="a\0"), "invalid_text", "`cards[0].name` holds a NUL"),
    "json surrogate": (with_card(name="a\ud800"), "invalid_text", "`cards[0].name` holds half of a surrogate"),
    "toml NUL": (TOML.replace("tuée", "\\u0000"), "invalid_field", "field `name`: it holds the character U+0000"),
    "toml surrogate": (TOML.replace("tuée", "\\ud800"), "malformed_toml", "not a Unicode scalar value"),
    "terminal escape": (with_card(name="a\x1b[2J"), "invalid_field", "U+001B"),
    "deep json": ('{"a":' + "[" * 100_000, "too_deep", "16 levels"),
    "deep toml": ("a = " + "[{b=" * 100_000, "too_deep", "16 levels"),
    "dotted toml": ("a = 1\n" + '"b".' * 100_000 + "c = 1", "too_deep", "16 levels"),
    "huge number": ("version = " + "9" * 100_000, "malformed_toml", "TOML"),
    "many rows": (SHEET + "a,b\n" * 2000, "too_many_rows", "2000 rows"),
    "large file": (b" " * (MAX_FILE_BYTES + 1), "body_too_large", "1048576 bytes"),
    "large set": (json.dumps(SET | {"cards": [CARDS[1] | {"text": "x" * 1000}] * 300}), "card_set_too_large", "262144"),
}


@pytest.mark.parametrize("what", REFUSED)
def test_a_bad_file_is_refused_with_its_cause(what):
    data, code, detail = REFUSED[what]
    problem = problem_of(data)
    assert problem.code == code
    assert detail in problem.detail


ROUNDS = 600
SPLINTERS = [
    *"[]{}\"',;=#.\n\\ -0?\0",
    "null",
    "true",
    "1e999",
    "nan",
    "\\ud800",
    '"do"',
    "[[cards]]",
    "1979-05-27",
    "draw",
    "é",
]
ODD_VALUES = [None, True, -1, 2**70, 0.5, "", " ", "x", "draw", "a=b=c", [], [[]], [None], [""], {}, {"do": 1}, [{}]]


def mangled(luck, text):
    for _ in range(luck.randint(1, 3)):
        at = luck.randrange(len(text))
        text = text[:at] + luck.choice(SPLINTERS) + text[at + luck.choice([0, 0, 1, 3, 9]) :]
    return text


def with_odd_value(luck, text):
    whole = holder = json.loads(text)
    while True:
        key = luck.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        if not isinstance(holder[key], dict | list) or luck.random() < 0.15:
            holder[key] = luck.choice(ODD_VALUES)
            return json.dumps(whole)
        holder = holder[key]


@pytest.mark.parametrize("form", [*FORMATS, "values"])
def test_a_mangled_file_is_explained_or_else_reads_as_a_set_that_can_be_written_again(form):
    luck, read = random.Random(form), 0
    clean = {"toml": TOML, "csv": SHEET}.get(form, json.dumps(SET))
    for _ in range(ROUNDS):
        data = (with_odd_value if form == "values" else mangled)(luck, clean).encode()
        try:
            card_set = read_card_set(data)
        except EXPLAINED as error:
            assert 0 < len(error.detail.encode()) < 700, data  # noqa: PT017 (either outcome is right)
            continue
        read += 1
        assert read_card_set(write_card_set(card_set, luck.choice(FORMATS))) == card_set, data
    assert 0 < read < ROUNDS / 2


def test_the_manuals_three_examples_are_one_set_and_its_error_is_the_real_one():
    page = (Path(__file__).parents[3] / "docs/guides/card-sets.md").read_text(encoding="utf-8")
    examples = dict(re.findall(r"```(toml|json|csv)\n(.*?)```", page, re.DOTALL))
    assert len({read_card_set(examples[form].encode()) for form in FORMATS[:3]}) == 1
    assert problem_of(examples["csv"].replace("draw 2", "draw 11")).detail in page
