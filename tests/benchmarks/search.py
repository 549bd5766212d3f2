"""`GET /v1/games?q=` through a real server, at 2,000 games and at 20,000.

    python -m tests.benchmarks.search

One game is copied inside Postgres. Every copy has two names and a tag of its own, which is the worst case for the
table of terms. CPU is that of the server and of Postgres. It needs Linux.
"""

import tempfile
from pathlib import Path

import psycopg

from service.postgres.embedded import own_postgres
from tests.benchmarks.parts import cpu_s
from tests.support.server import ok, running_server

SIZES = (2_000, 20_000)
TIMES = 20
# Each search, and how many games it lists.
SEARCHES = {"Nobody": 0, "Guest 1234 of": 1, "guest": 50, "zq": 0, "Никто": 0}
COPY = """
CREATE TEMP TABLE copies AS SELECT gen_random_uuid() AS id, number FROM generate_series({first}, {last}) number;
INSERT INTO games (id, app, secret, seeds, imported, tags)
SELECT c.id, app, secret, seeds, imported, ARRAY['table-' || number] FROM copies c, games g WHERE g.id = '{game}';
INSERT INTO seats SELECT id, seat, player FROM copies, seats WHERE game = '{game}';
INSERT INTO texts SELECT id, version, field, seat, salt, concat(text, ' ', number, ' of ', left(md5(id || field), 6))
FROM copies, texts WHERE game = '{game}';
INSERT INTO events (game, app, version, hash, body, to_act, progress)
SELECT id, app, version, hash, body, to_act, progress FROM copies, events WHERE game = '{game}';
INSERT INTO summaries SELECT (jsonb_populate_record(s, jsonb_build_object(
    'game', id, 'created', nextval('positions'), 'changed', nextval('positions')))).*
FROM copies, summaries s WHERE game = '{game}';
DROP TABLE copies;
ANALYZE
"""


def cost_ms(server, postgres, text):
    """The least of several, since a busy machine only adds to it."""

    def once():
        began = cpu_s(server.process.pid) + cpu_s(postgres)
        assert len(ok(server.admin.get("/v1/games", q=text))["games"]) == SEARCHES[text]
        return 1000 * (cpu_s(server.process.pid) + cpu_s(postgres) - began)

    return min(filter(lambda ms: ms > 0, (once() for _ in range(TIMES))))  # a process that ends takes its time along


def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        own_postgres(Path(folder)) as url,
        running_server(url, Path(folder) / "data", lake_interval_s=3600) as server,
        psycopg.connect(url, autocommit=True) as database,
    ):
        postgres = int(next(Path(folder).rglob("postmaster.pid")).read_text().split()[0])
        game, costs, made = server.admin.new_game(players=["Guest", "Host"]).id, [], 1
        for size in SIZES:
            database.execute(COPY.format(game=game, first=made + 1, last=size))
            costs.append({text: cost_ms(server, postgres, text) for text in SEARCHES})
            made = size
    for text in SEARCHES:
        small, large = (each[text] for each in costs)
        print(f"{text:20}{small:8.1f} ms{large:8.1f} ms{large / small:6.1f}×")


if __name__ == "__main__":
    main()
