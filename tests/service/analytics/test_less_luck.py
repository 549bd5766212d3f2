"""The server weighs the games that `adjust=luck` asks about, and the console then leads with the result."""

from tests.service.analytics.test_stats_api import resigned
from tests.support.server import ok, refused
from tests.support.watching import eventually
from tests.web.console import Forms

PATH = "/stats/immunity/card-impact"


def test_asking_has_the_games_weighed_and_the_console_then_leads_with_luck_taken_out(server, app):
    game, browser = resigned(app), Forms(server, app).http
    assert "Take later luck out" in browser.get(PATH, params={"fresh": "true"}).text
    assert "1 game not yet weighed" in browser.get(PATH, params={"adjust": "luck"}).text

    def answer():
        return ok(app.get(f"/v1{PATH}", adjust="luck"))

    eventually(lambda: answer()["games"], "the weighing")
    assert answer()["excluded"]["games_not_yet_weighed"] == 0
    page = browser.get(PATH).text
    assert "later cards and dice is taken out, so" in page
    assert "adjust=luck" in page.partition(">CSV<")[0].rpartition("href")[2]
    assert "Take later luck out" in browser.get(PATH, params={"adjust": "none"}).text

    game.undo(3)
    assert answer()["games"] == 0
    assert refused(app.get(f"/v1{PATH}", adjust="skill")) == (400, "invalid_field")
