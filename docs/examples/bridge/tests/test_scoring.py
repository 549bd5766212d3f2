"""Each value is worked from the scoring table of the laws."""

import pytest

from tablelog_bridge.auction import Contract
from tablelog_bridge.scoring import score


@pytest.mark.parametrize(
    ("bid", "tricks", "not_vulnerable", "vulnerable"),
    [
        ("1C", 7, 20 + 50, 70),
        ("1N", 7, 40 + 50, 90),
        ("2H", 10, 60 + 50 + 60, 170),  # ten tricks are no game unless they were bid
        ("2N", 9, 70 + 50 + 30, 150),
        ("4D", 11, 80 + 50 + 20, 150),
        ("3N", 9, 100 + 300, 600),
        ("4S", 11, 120 + 300 + 30, 650),
        ("5C", 11, 100 + 300, 600),
        ("6H", 12, 180 + 300 + 500, 1430),
        ("6N", 13, 190 + 300 + 500 + 30, 1470),
        ("7D", 13, 140 + 300 + 1000, 2140),
        ("1NX", 7, 80 + 50 + 50, 180),
        ("2DX", 9, 80 + 50 + 50 + 100, 380),
        ("2SX", 8, 120 + 300 + 50, 670),  # doubled into game
        ("1CXX", 7, 80 + 50 + 100, 230),
        ("1NXX", 13, 160 + 300 + 100 + 6 * 200, 3160),
        ("7NXX", 13, 880 + 300 + 1000 + 100, 2980),
        ("4S", 9, -50, -100),
        ("7N", 0, -650, -1300),
        ("4SX", 9, -100, -200),
        ("4SX", 8, -300, -500),
        ("4SX", 7, -500, -800),
        ("4SX", 6, -800, -1100),
        ("3HXX", 7, -600, -1000),
        ("7NXX", 0, -7000, -7600),
    ],
)
def test_a_contract_scores_as_the_table_says(bid, tricks, not_vulnerable, vulnerable):
    contract = Contract(0, int(bid[0]), bid[1], bid[2:])
    assert score(contract, tricks, vulnerable=False) == not_vulnerable
    assert score(contract, tricks, vulnerable=True) == vulnerable
