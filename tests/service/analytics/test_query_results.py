import json

import duckdb

from service.cli.results import encode_result

DUCKDB = duckdb.connect()  # the default connection is shared with every other test
QUERY = """
SELECT INTERVAL 90 MINUTE AS took, 1 AS game, 2 AS game_1, 3 AS game,
       {'waits': [INTERVAL 1 DAY], 'total': sum(2)} AS nested, 'a'::BLOB AS raw
"""


def test_intervals_and_columns_of_one_name_are_written_whole():
    nested = {"waits": ["1 day"], "total": 2}
    assert json.loads(encode_result(DUCKDB.sql(QUERY), "json")) == [
        {"took": "01:30:00", "game": 1, "game_1": 2, "game_2": 3, "nested": nested, "raw": "a"}
    ]
    assert encode_result(DUCKDB.sql(QUERY), "csv").decode("utf-8-sig").splitlines() == [
        "took,game,game_1,game_2,nested,raw",
        '01:30:00,1,2,3,"{""waits"":[""1 day""],""total"":2}",a',
    ]


def test_a_value_of_every_type_is_written():
    columns = DUCKDB.sql("FROM test_all_types()").columns
    nulls = DUCKDB.sql("FROM test_all_types() OFFSET 2")  # its other rows hold each type's extremes
    assert json.loads(encode_result(nulls, "json")) == [dict.fromkeys(columns)]
    assert len(encode_result(nulls, "csv").splitlines()) == 2
