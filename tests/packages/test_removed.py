"""A package is removed while its games are stored, and later installed again."""

import pytest

from tests.packages.plays import PLAYERS, dare_at_a_table
from tests.support.packages import register
from tests.support.postgres import fresh_database
from tests.support.server import Game, ok, refused, running_server, tablelog
from tests.web.console import Forms, text_of


class Stored:
    """Two games of Dare and one of Immunity, all with Ana, on a server that no longer has Dare."""

    def __init__(self, server):
        app = server.admin.new_key("app")
        finished, playing = dare_at_a_table(app, tags=["cup"]), app.new_game("dare", PLAYERS)
        playing.play(1)
        playing.undo(1)  # which takes a new seed
        other = app.new_game("immunity", PLAYERS, options={"rounds": 1})
        other.play()
        assert ok(app.get("/v1/stats/dare/stakes", fresh="true"))["games"] == 1
        with_cards = server.admin.new_game("wager")
        self.with_cards, self.its_record = with_cards.path, with_cards.record()
        self._key, self._created = app.credential, [game.created for game in (finished, playing, other)]

    def on(self, server):
        self.server, self.app = server, server.client(self._key)
        self.finished, self.playing, self.other = (Game(self.app, created) for created in self._created)
        return self


@pytest.fixture(scope="module")
def stored(cluster, site, tmp_path_factory):
    where = fresh_database(cluster), tmp_path_factory.mktemp("data")
    with running_server(*where, site=site) as server:
        stored = Stored(server)
    with running_server(*where) as server:
        yield stored.on(server)


def test_its_games_are_refused_with_the_packages_name(stored):
    game = stored.playing
    answers = [game.spectator.get(game.path + part) for part in ("", "/events", "/record", "/scores", "/review")]
    for answer in (*answers, game.move(0, {"type": "stake", "card": "AH"}), game.command(game.referee, "pause")):
        assert refused(answer) == (409, "game_not_installed")
        assert answer.json()["detail"] == "The game dare needs the package tablelog-dare, which is not installed."
    stranger = stored.server.admin.new_key("app")
    assert refused(stranger.get(game.path)) == (404, "game_not_found")
    assert refused(game.command(stranger, "pause")) == (404, "game_not_found")


def test_so_is_a_game_with_a_card_set(stored, tmp_path):
    admin = stored.server.admin
    assert "the package wager" in admin.get(stored.with_cards).json()["detail"]
    assert refused(admin.get("/v1/card-sets/chips@1")) == (409, "game_not_installed")
    assert "chips" in [each["name"] for each in ok(admin.get("/v1/card-sets"))["card_sets"]]
    assert "the package wager" in ok(admin.get("/v1/feed", after="0", limit=1000))["events"][-1]["sentence"]
    assert "the package wager" in admin.post("/v1/records", stored.its_record).json()["detail"]


def test_lists_and_the_feed_go_on(stored):
    assert [game["game"] for game in ok(stored.app.get("/v1/games"))["games"]] == ["immunity", "dare", "dare"]
    assert len(ok(stored.app.get("/v1/games", game="dare"))["games"]) == 2
    events = ok(stored.app.get("/v1/feed", after="0", limit=1000))["events"]
    assert {event["game_id"] for event in events if event["type"] != "unreadable"} == {stored.other.id}
    assert "tablelog-dare" in events[0]["sentence"]


def test_statistics_go_on_and_standings_say_what_is_left_out(stored):
    assert ok(stored.app.get("/v1/stats/immunity/game-length", fresh="true"))["games"] == 1
    standings = ok(stored.app.get("/v1/standings"))
    assert (standings["games"], standings["excluded"]["not_installed"]) == (1, 1)
    assert "not_installed" not in ok(stored.app.get("/v1/standings", tag="another"))["excluded"]
    assert "Traceback" not in stored.server.log()


def test_the_console_goes_on(stored):
    browser = Forms(stored.server, stored.app).http
    for page in ("/", "/players/show?id=ana", "/players", "/standings", "/stats", "/card-sets", "/games/new"):
        assert browser.get(page).status_code == 200, page
    assert "dare (not installed)" in browser.get("/").text
    assert "not installed" in text_of(browser.get("/standings").text)
    page = browser.get(f"/games/{stored.finished.id}?as=key")
    assert (page.status_code, "tablelog-dare" in page.text) == (409, True)


def test_rebuild_says_what_it_left_out(stored):
    rebuilt = stored.server.run("rebuild", "--reviews", "--processes", 1)
    assert rebuilt.returncode == 0, rebuilt.stderr
    assert "Left out 2 games of dare, as the package tablelog-dare is not installed." in rebuilt.stdout
    assert len(ok(stored.app.get("/v1/games"))["games"]) == 3


def test_erasure_and_backup_need_no_package_and_installing_it_brings_its_games_back(
    stored, cluster, site, start_server, tmp_path
):
    assert stored.server.run("backup", tmp_path / "backup").returncode == 0
    where = {"database_url": fresh_database(cluster), "data_dir": tmp_path / "data"}
    assert tablelog("restore", tmp_path / "backup", **where).returncode == 0
    without = start_server(**where)
    app = without.client(stored.app.credential)
    assert ok(app.request("DELETE", "/v1/players/ana"))["games"] == 3
    assert "Ana" not in app.get("/v1/games").text
    assert ok(app.get("/v1/stats/immunity/game-length", fresh="true"))["games"] == 1
    without.stop()

    app = start_server(**where, site=site).client(stored.app.credential)
    assert ok(app.get("/v1/stats/dare/stakes", fresh="true"))["games"] == 1
    for game in (Game(app, stored.finished.created), Game(app, stored.playing.created)):
        assert game.seats[0].get(game.path).status_code == 401
        game.seats[0] = app.server.client(ok(game.command(app, "tokens", holder="seat:0"))["token"])
        game.play()
        (tmp_path / "record").write_bytes(game.record())
        assert b"Ana" not in game.record()
        verified = tablelog("verify", tmp_path / "record", site=site)
        assert verified.returncode == 0, verified.stdout


def test_another_package_of_that_games_name_does_not_judge_them(stored, site, start_server, tmp_path):
    (tmp_path / "tablelog_dare").symlink_to(site / "tablelog_dare")
    register(tmp_path, "another-dare", {"dare": "tablelog_dare.game:Dare"})
    app = start_server(database_url=stored.server.database_url, site=tmp_path).client(stored.app.credential)
    answer = app.get(stored.playing.path)
    assert (refused(answer), "tablelog-dare" in answer.text) == ((409, "game_not_installed"), True)
