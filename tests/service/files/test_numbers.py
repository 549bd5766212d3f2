import pytest

from domain.strict_json import Malformed
from service.files.numbers import NumberReader


@pytest.mark.parametrize(
    ("cell", "number"),
    [
        *{"−3": -3, "+4": 4, "17.0": 17, "17,00": 17, "10,5": 10.5, "10½": 10.5, ".5": 0.5, "１２": 12}.items(),
        *{"1,234,567": 1234567, "1.234,5": 1234.5, "1\u202f200": 1200, "1'200": 1200, "12,34,567": 1234567}.items(),
        *{"1.20E+03": 1200, "40 + 24": 64, "=7-2": 5, "2+3*4": 14, "(2+3)*4-1": 19, "0.1+0.2": 0.3}.items(),
    ],
)
def test_a_number_is_read_as_people_write_it(cell, number):
    assert NumberReader().read(cell, "score", whole=False) == number


@pytest.mark.parametrize(
    "cell",
    ["1,234", "3.000", "3-1", "2/3", "1+", "1+2/0", "2**3+1", "1e999", "nan", "1 2", "=len('a')", "=" + "(" * 300],
)
def test_what_is_no_number_or_could_be_two_is_refused(cell):
    with pytest.raises(Malformed, match="`score`"):
        NumberReader().read(cell, "score", whole=False)


@pytest.mark.parametrize(
    ("cells", "whole", "number"),
    [
        (["1,234", "10.5"], False, 1234),
        (["1,234", "10,5"], False, 1.234),
        (["1.234"], True, 1234),
        (["3,000", "950"], False, 3000),
    ],
)
def test_the_other_cells_or_the_game_settle_a_mark(cells, whole, number):
    assert NumberReader(cells=cells).read(cells[0], "score", whole=whole) == number
