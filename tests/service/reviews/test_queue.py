"""The order in which games are reviewed ahead of time."""

from projections import sql
from projections.reviews import current_models
from tests.support.imports import as_file, walkover_line
from tests.support.server import ok
from tests.support.sheets import walkover


def test_a_game_played_here_goes_before_a_later_sheet_and_that_before_a_later_bulk_import(app, database):
    live = app.new_game()
    ok(live.command(live.seats[0], "resign"))
    sheet = ok(app.post("/v1/records", walkover()))["id"]
    lines = ok(app.post("/v1/imports", as_file(walkover_line(["A", "B"]), walkover_line(["C", "D"]))))["games"]
    order = []
    with database.transaction(force_rollback=True):
        # In a copy of the queue that holds this app's games alone.
        database.execute("CREATE TEMP TABLE reviews AS SELECT * FROM public.reviews LIMIT 0")
        own = "INSERT INTO reviews SELECT r.* FROM public.reviews r JOIN summaries s USING (game) WHERE s.app = %s"
        database.execute(own, [app.app])
        while due := database.execute(sql.read("reviews/next"), current_models()).fetchone():
            order.append(due[0])
            database.execute("DELETE FROM reviews WHERE game = %s", [due[0]])
    assert order == [live.id, sheet, lines[1]["id"], lines[0]["id"]]
