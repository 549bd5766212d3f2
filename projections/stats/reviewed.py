"""Reviews for a statistic. They are made long after their games reach the lake, so they come from Postgres."""

from projections import sql
from projections.lake.duck import Duck
from projections.lake.source import Connection
from projections.reviews import stored_model
from projections.stats.question import Question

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


def read_reviews(connection: Connection, question: Question) -> str:
    """For the variable `reviews`. As one text it reaches DuckDB, or an executor, at little cost."""
    wanted = {"kind": question.game, "model": stored_model(question.game), "app": question.app}
    [(found,)] = connection.execute(sql.read("reviews/of_people"), wanted).fetchall()
    return str(found)


def open_games(duck: Duck) -> None:
    """Makes `reviews`, and `games` from those of `passing` that have one."""
    listed = f"SELECT unnest(from_json(getvariable('reviews')[1], '{_SHAPE}')) AS review"
    duck.execute(f"CREATE TABLE reviews AS SELECT review.* FROM ({listed})")
    duck.execute("CREATE VIEW games AS FROM passing SEMI JOIN (FROM reviews WHERE luck NOTNULL) USING (id, version)")
