"""Reviews for a statistic. They are made long after their games reach the lake, so they come from Postgres."""

from projections import sql
from projections.lake.duck import Duck
from projections.lake.source import Connection
from projections.reviews import stored_model

_SHAPE = """[{"id": "VARCHAR", "version": "INTEGER", "luck": "DOUBLE[]", "loss": "DOUBLE[]",
              "decisions": "INTEGER[]", "mistakes": "INTEGER[]",
              "skill": "DOUBLE[]", "skill_decisions": "INTEGER[]"}]"""
EXCLUDED = {
    "games_with_bots": "simulated",
    "games_waiting_for_review": "NOT simulated AND reviews.id IS NULL",
    "games_that_could_not_be_reviewed": "reviews.id IS NOT NULL AND luck IS NULL",
}
_COUNTS = ", ".join(f'count(*) FILTER ({condition}) AS "Σ{name}"' for name, condition in EXCLUDED.items())
LEFT_OUT = f"SELECT {_COUNTS} FROM passing LEFT JOIN reviews USING (id, version)"


def reviews_of(connection: Connection, game: str, app: str | None) -> str:
    """As one text they reach DuckDB, or an executor, at little cost."""
    wanted = {"kind": game, "model": stored_model(game), "app": app}
    [(found,)] = connection.execute(sql.read("reviews/of_people"), wanted).fetchall()
    return str(found)


def parsed(text: str, source: str = "") -> str:
    """A query for the reviews in `text`, which is SQL for what `reviews_of` gave."""
    return f"SELECT review.* FROM (SELECT unnest(from_json({text}, '{_SHAPE}')) AS review {source})"


def open_games(duck: Duck) -> None:
    """Makes `reviews` from the variable of that name, and `games` from those of `passing` that have one."""
    duck.execute("CREATE TABLE reviews AS " + parsed("getvariable('reviews')[1]"))
    duck.execute("CREATE VIEW games AS FROM passing SEMI JOIN (FROM reviews WHERE luck NOTNULL) USING (id, version)")
