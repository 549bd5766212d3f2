"""Opt-in: `uv run --isolated --with pyspark==4.3.0 pytest tests/faults/test_spark.py`. Spark needs Java 17 or newer."""

import pytest

from tests.support.server import ok

pyspark = pytest.importorskip("pyspark.sql", reason="Spark is opt-in: see docs/guides/scale.md.")

# The same query stands in docs/guides/scale.md.
RATE = """
SELECT count(*) AS seat_turns,
       count_if(array_contains(from_json(data, 'immune ARRAY<INT>').immune, seats.seat)) AS immune_seat_turns,
       immune_seat_turns / seat_turns AS rate
FROM games JOIN facts USING (game) JOIN seats USING (game)
WHERE kind = 'immunity' AND type = 'turn_ended' AND coalesce(facts.version < left_version, true)
"""


def test_spark_reads_every_table_and_gets_the_same_immunity_rate(start_server, tmp_path, monkeypatch):
    server = start_server()
    for game, players in (("immunity", 2), ("immunity", 4), ("domination", 3)):
        assert server.run("simulate", game, "--games", 10, "--players", players).returncode == 0
    exported = server.run("export", tmp_path / "tables")
    assert exported.returncode == 0, exported.stderr
    [ours] = ok(server.admin.get("/v1/stats/immunity/immunity-rate", fresh=True))["rows"]

    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    monkeypatch.chdir(tmp_path)
    with pyspark.SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false").getOrCreate() as spark:
        for file in (tmp_path / "tables").glob("*.parquet"):
            table = spark.read.parquet(str(file))
            table.createOrReplaceTempView(file.stem)
            table.write.format("noop").mode("overwrite").save()  # decodes every column
            assert f"{file}: {table.count()} rows" in exported.stdout
        [theirs] = spark.sql(RATE).collect()
    assert (theirs.seat_turns, theirs.immune_seat_turns) == (ours["seat_turns"], ours["immune_seat_turns"])
    assert 0 < theirs.rate == pytest.approx(ours["rate"], abs=1e-6)
    print(theirs)
