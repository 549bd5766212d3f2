"""What each release stored still opens whole. If one of these fails, mend the product, not the files."""

import gzip
import json
from contextlib import ExitStack
from datetime import datetime, timedelta
from pathlib import Path

import psycopg
import pytest
from click.testing import CliRunner

from domain.record.verify import verify_record
from service.cli.verify import verify
from tests.compatibility.club import PENDING
from tests.compatibility.game_interface.package import unpacked
from tests.support.apps import whole_feed
from tests.support.postgres import fresh_database
from tests.support.receiver import SENDING, Receiver
from tests.support.reviews import review_of
from tests.support.server import Game, ok, refused, running_server, tablelog
from tests.support.watching import eventually
from tests.web.console import Forms

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/database.backup"))
JWKS = "/.well-known/jwks.json"


def expected_of(release):
    return json.loads(gzip.decompress((release / "expected.json.gz").read_bytes()))


def less_new_fields(now, then):
    if isinstance(now, dict) and isinstance(then, dict):
        return {name: less_new_fields(value, then[name]) for name, value in now.items() if name in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(less_new_fields, now, then))
    return now


def lasting(feed):
    """A summary is of the game as it stands now, and the tests play on. So only those of finished games are kept."""
    return [{k: v for k, v in each.items() if k != "summary" or each["status"] == "finished"} for each in feed]


class Restored:
    """A release's database behind today's server. The tests share it, so each changes games of its own."""

    def __init__(self, server, expected):
        self.server, self.expected, self.app = server, expected, server.client(expected["key"])
        self.named = {name: Game(self.app, each["created"]) for name, each in expected.get("named", {}).items()}
        self.club = expected.get("club")
        self.club_app = self.club and server.client(self.club["keys"]["newest"])

    def client(self, name):
        return self.server.client(self.expected[name])

    def unchanged(self, frozen):
        game, view = Game(self.app, frozen["created"]), frozen["view"]
        assert less_new_fields(game.view(game.seats[1]), view) == view
        audit = ok(self.app.get(f"{game.path}/audit", receipt=f"{view['version']}:{frozen['hash']}"))
        assert audit["problems"] == []
        return game

    def unchanged_in_club(self, name):
        view = self.club["views"][name]
        path = f"/v1/games/{view['id']}"
        assert less_new_fields(ok(self.club_app.get(path)), view) == view, name
        assert ok(self.club_app.get(f"{path}/audit"))["problems"] == [], name
        return view

    def game(self, name):
        return self.unchanged(self.expected["named"][name])


@pytest.fixture(scope="module")
def restore(cluster, tmp_path_factory):
    restored = {}
    with ExitStack() as stack:

        def once(release):
            if release not in restored:
                url, folder = fresh_database(cluster), tmp_path_factory.mktemp("restored")
                ran = tablelog("restore", release / "database.backup", database_url=url, data_dir=folder)
                assert ran.returncode == 0, ran.stderr
                expected = expected_of(release)
                site = unpacked(release.name, tmp_path_factory.mktemp("site")) if "club" in expected else None
                server = stack.enter_context(running_server(url, folder, site=site, **expected.get("settings", {})))
                restored[release] = Restored(server, expected)
            return restored[release]

        yield once


@pytest.fixture
def old(release, restore):
    return restore(release)


each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
since_0_2 = pytest.mark.parametrize("release", RELEASES[1:], ids=lambda release: release.name)
since_0_3 = pytest.mark.parametrize("release", RELEASES[2:], ids=lambda release: release.name)


def test_the_first_release_is_frozen():
    assert RELEASES[0].name == "0.1.0"
    assert len(list(RELEASES[0].glob("*.jsonl.gz"))) == 4


@each_release
def test_its_database_restores_and_play_goes_on(old):
    for frozen in old.expected["games"]:
        game, view = old.unchanged(frozen), frozen["view"]
        if view["status"] == "playing":
            assert game.play(1)[0]["version"] == view["version"] + 1
        else:
            assert ok(old.app.get(f"/v1/stats/{view['game']}/game-length", fresh=True, tag="frozen"))["games"] == 1
    retried, first = old.expected["retried"], Game(old.app, old.expected["games"][0]["created"])
    again = ok(first.move(retried["seat"], retried["move"], key="frozen"))
    assert less_new_fields(again, retried["answer"]) == retried["answer"]


@each_release
def test_its_records_verify_and_import(release, app):
    expected = expected_of(release)
    views = {each["view"]["id"]: each["view"] for each in [*expected["games"], *expected.get("named", {}).values()]}
    for path in release.glob("*.jsonl.gz"):
        record = gzip.decompress(path.read_bytes())
        game = Game(app, ok(app.post("/v1/records", record)))
        view = views[game.id]
        assert verify_record(record.splitlines()).checked.match.status == view["status"] != "playing"
        assert less_new_fields(game.view(game.seats[1], seat=1), view | {"seat": 1}) == view | {"seat": 1}


@since_0_2
def test_it_holds_both_formats_of_record_and_later_rules(release):
    formats = {
        path.name.partition(".")[0]: json.loads(gzip.decompress(path.read_bytes()).splitlines()[0])["record"]
        for path in release.glob("*.jsonl.gz")
    }
    later = {name for name, header in formats.items() if header["format_version"] > 1}
    assert later >= {"time", "forfeit", "void", "result", "claim", "signed"}
    assert formats["immunity"]["format_version"] == 1
    views = [each["view"] for each in expected_of(release)["games"]]
    assert {(view["game"], view["status"]) for view in views if view["rules_version"] > 1} >= {
        (game, status) for game in ("domination", "immunowars", "immunomon") for status in ("playing", "finished")
    }


@since_0_2
def test_its_endings_and_its_waiver_stand(old):
    for name, ended in {"time": "time", "forfeit": "forfeit", "claim": "forfeit", "result": "result_only"}.items():
        assert old.game(name).view()["ended"] == ended
    [waiver] = ok(old.app.get(f"{old.named['time'].path}/audit"))["waivers"]
    assert waiver["version"] == 6
    assert [each["id"] for each in ok(old.app.get("/v1/games", voided=True))["games"]] == [old.game("void").id]
    assert ok(old.app.get("/v1/stats/immunity/game-length", fresh=True, waived=True))["games"] == 1


@since_0_2
def test_its_standings_link_counts_merged_players_as_one(old):
    # At 3 and 1 points. Kit has the forfeit and, as Kit B, the result. The void game counts for nobody.
    # At time Kit had 1 point for the waived play, and Lou none. A seat that forfeits earns nothing.
    rows = ok(old.client("standings_share").get("/v1/standings"))["rows"]
    assert [(row["player"], row["games"], row["points"]) for row in rows] == [("Kit", 3, 9), ("Lou", 3, 2)]
    assert ok(old.app.get("/v1/players/Kit%20B"))["id"] == "Kit"


@since_0_2
def test_its_share_and_its_players_token_open_their_games_alone(old):
    share, kit, timed = old.client("share"), old.client("player_token"), old.named["time"]
    assert (timed.view(share)["seat"], timed.view(kit)["seat"]) == (None, 0)
    assert old.named["result"].id in [each["id"] for each in ok(kit.get("/v1/games"))["games"]]
    assert [client.get(old.named["claim"].path).status_code for client in (share, kit)] == [403, 404]


@since_0_2
def test_its_invitation_fills_and_starts(old):
    joined = ok(old.server.client(None).post(f"{old.expected['invitation']}/join", {"name": "Hal"}))
    view = ok(old.client("guest_token").get(f"/v1/games/{joined['game_id']}"))
    assert (view["seat"], [player["name"] for player in view["players"]]) == (0, ["Gus", "Hal"])


@since_0_2
def test_its_clocks_run_on(old):
    overdue, paused = old.game("overdue"), old.game("paused")
    assert ok(overdue.command(overdue.seats[1], "claims", seat=0))["view"]["winners"] == [1]
    deadline = datetime.fromisoformat(ok(paused.command(paused.referee, "resume"))["view"]["deadline"])
    created, stopped, resumed = (datetime.fromisoformat(event["recorded_at"]) for event in paused.events())
    assert deadline - resumed == timedelta(hours=1) - (stopped - created)


@since_0_2
def test_its_private_card_set_is_played_and_stays_private(old):
    assert old.game("private").play(1)[0]["view"]["card_set"]["name"] == "secret"
    assert old.app.get("/v1/card-sets/secret@1").status_code == 200
    assert old.server.admin.new_key("app").get("/v1/card-sets/secret@1").status_code == 404


@since_0_2
def test_its_feed_goes_on_from_an_old_cursor(old):
    first, *rest = lasting(old.expected["feed"])
    assert less_new_fields(whole_feed(old.app, first["cursor"])[: len(rest)], rest) == rest


@since_0_2
def test_its_signed_receipts_and_record_check_and_its_key_signs_on(release, old, tmp_path):
    game, keys = old.game("signed"), old.expected["jwks"]
    assert less_new_fields(ok(old.server.http.get(JWKS)), keys) == keys
    receipts = [*old.expected["receipts"], ok(old.app.get(f"{game.path}/receipt"))["receipt"]]
    (tmp_path / "record").write_bytes(gzip.decompress((release / "signed.jsonl.gz").read_bytes()))

    def verified(keys):
        (tmp_path / "keys").write_text(json.dumps({"keys": keys}))
        arguments = [tmp_path / "record", "--jwks", tmp_path / "keys", *(f"--receipt={each}" for each in receipts)]
        return CliRunner().invoke(verify, list(map(str, arguments)), catch_exceptions=False).exit_code == 0

    assert verified(keys["keys"])
    assert not verified(keys["keys"][:1])  # the first receipt is of the key before


@since_0_2
def test_its_review_is_kept_until_the_model_changes(old):
    counted = ok(old.app.get("/v1/stats/immunity/luck-and-play", fresh=True, tag="reviewed"))  # this makes no review
    now, then = review_of(old.named["signed"]), old.expected["review"]
    assert len(now["events"]) == len(then["events"])
    if now["model"] == then["model"]:
        assert less_new_fields(now, then) == then
        assert sorted(row["player"] for row in counted["rows"]) == ["Ivy", "Jo"]


@since_0_2
def test_its_secrets_open_nothing_on_another_server(release, server):
    expected = expected_of(release)
    for name in ("key", "share", "standings_share", "player_token", "guest_token"):
        assert refused(server.client(expected[name]).get("/v1/standings")) == (401, "unauthorized")
    assert refused(server.client(None).get(expected["invitation"])) == (404, "invitation_not_found")
    assert not {key["x"] for key in expected["jwks"]["keys"]} & {key["x"] for key in ok(server.http.get(JWKS))["keys"]}


@since_0_3
def test_its_clubs_games_read_as_they_did_and_audit(old):
    for name in old.club["views"].keys() - {"bridge", "balanced"}:  # which another test plays on
        old.unchanged_in_club(name)


@since_0_3
def test_its_titles_and_results_stand(old):
    app = old.club_app
    titles = {each["name"]: each["wins"] for each in ok(app.get("/v1/titles"))["titles"]}
    assert titles == {"orchard-run": "low", "lifeboat": "together", "whist": "high", "hop-garden": "high"}
    views = {name: ok(app.get(f"/v1/games/{each}")) for name, each in old.club["ids"].items()}
    winners = {
        "title": [2],
        "together": [],
        "sides": [0, 2],
        "unfinished": [1],
        "bye": [0],
        "amended": [1],
        "closed": [1],
    }
    assert {name: views[name]["winners"] for name in winners} == winners
    assert views["title"]["result"]["exact_scores"] == [12.5, 2_300_000, 12.25]
    rows = ok(app.get("/v1/standings", game="orchard-run"))["rows"]  # the guest won, and is on no board
    assert [(row["player"], row["exact_total_score"]) for row in rows] == [("Ana", 12.5), ("Bo", 2_300_000)]
    assert [(row["player"], row["byes"]) for row in ok(app.get("/v1/standings", tag="bye"))["rows"]] == [("Cy", 1)]
    assert ok(app.get("/v1/stats/orchard-run/leaderboard", fresh=True))["games"] == 1


@since_0_3
def test_its_records_of_format_3_verify_and_import(release, app):
    views = expected_of(release)["club"]["views"]
    for name in ("title", "together", "sides", "unfinished", "bye", "amended", "closed"):
        record = gzip.decompress((release / "club" / f"{name}.jsonl.gz").read_bytes())
        assert json.loads(record.splitlines()[0])["record"]["format_version"] == 3
        assert verify_record(record.splitlines()).checked.match.status == "finished"
        view = ok(app.get(f"/v1/games/{ok(app.post('/v1/records', record))['id']}"))
        for field in ("id", "scores", "winners", "result"):
            assert less_new_fields(view[field], views[name][field]) == views[name][field], name


@since_0_3
def test_its_files_are_known_when_they_are_sent_again(old):
    app, club = old.club_app, old.club
    again = ok(app.post("/v1/imports", club["lines"].encode()))
    assert (again["added"], [line["id"] for line in again["games"]]) == (0, club["imported"])
    again = ok(app.post("/v1/results", club["export"].replace('"Flo"', '"Florence"').encode()))  # by the play's id
    assert (again["added"], again["ids"]) == (0, club["exported"])


@since_0_3
def test_the_results_that_it_had_only_accepted_are_stored(old):
    def scores():
        games = ok(old.client("pending_key").get("/v1/games", limit=100))["games"]
        return len(games) >= PENDING and sorted(game["scores"] for game in games)

    assert eventually(scores, "the results") == [[score, -1] for score in range(PENDING)]


@since_0_3
def test_its_rotated_keys_keep_their_grace_their_retries_and_their_links(old):
    keys = {name: old.server.client(key) for name, key in old.club["keys"].items()}
    assert [keys[name].get("/v1/games").status_code for name in ("expired", "in_grace", "newest")] == [401, 200, 200]
    again, created = ok(keys["newest"].post("/v1/games", old.club["retried"], "frozen")), old.club["created"]["retried"]
    assert (again["id"], again["seat_tokens"]) == (created["id"], created["seat_tokens"])
    assert ok(keys["in_grace"].post("/v1/keys/rotate", {}, "second"))["key"] == keys["newest"].credential
    standings = ok(old.server.client(old.club["share"]).get("/v1/standings"))
    assert (standings["best"], {row["player"] for row in standings["rows"][:2]}) == (1, {"Ana", "Cy"})


@since_0_3
def test_its_metadata_refusals_and_changes_are_kept(old):
    app, club, path = old.club_app, old.club, f"/v1/games/{old.club['ids']['balanced']}"
    assert ok(app.get(f"{path}/metadata"))["metadata"] == {"chat": "room 7"}
    assert less_new_fields(ok(app.get(f"{path}/refusals")), club["refusals"]) == club["refusals"]
    page = ok(app.get("/v1/feed", include="changes", limit=1000))
    for now, then in ((page["changes"], club["changes"]), (page["events"], lasting(club["feed"]))):
        assert then
        assert less_new_fields(now[: len(then)], then) == then
    assert refused(app.get("/v1/feed", after=int(club["feed"][0]["cursor"]) - 10**6)) == (410, "cursor_lost")


@since_0_3
def test_its_outside_game_and_its_second_balanced_set_are_played_on(release, old, tmp_path):
    bridge, balanced = (Game(old.club_app, old.club["created"][name]) for name in ("bridge", "balanced"))
    assert Forms(old.server, bridge.seats[0]).http.get(f"/games/{bridge.id}").status_code == 200
    for name, game in {"bridge": bridge, "balanced": balanced}.items():
        view = old.unchanged_in_club(name)
        assert game.play(1)[0]["version"] == view["version"] + 1
    assert (view["card_set"]["name"], view["card_set"]["version"]) == ("immunowars-balanced", 2)
    (tmp_path / "record").write_bytes(gzip.decompress((release / "club/bridge_over.jsonl.gz").read_bytes()))
    verified = tablelog("verify", tmp_path / "record", site=old.server.site)
    assert verified.returncode == 0, verified.stdout + verified.stderr


@since_0_3
def test_its_weighing_is_kept_until_the_model_changes(old):
    def counted():
        return ok(old.club_app.get("/v1/stats/immunity/card-impact", adjust="luck", tag="weighed", fresh=True))["games"]

    with psycopg.connect(old.server.database_url, autocommit=True) as connection:
        query = "SELECT model FROM weighings WHERE game = %s", [old.club["weighed"]]
        then, at_once = connection.execute(*query).fetchone(), counted()
        assert eventually(counted, "the weighing") == 1
        assert at_once == (connection.execute(*query).fetchone() == then)


@since_0_3
def test_its_webhook_delivers_what_was_waiting_under_both_secrets(old, tmp_path):
    webhook, url = old.club["webhook"], old.server.database_url
    with Receiver() as receiver:
        with psycopg.connect(url) as connection:  # the frozen address is of a receiver that is long gone
            connection.execute("UPDATE webhooks SET url = %s", [receiver.url])
        receiver.secret = webhook["secrets"][0]
        with running_server(url, tmp_path, site=old.server.site, **SENDING) as sender:
            assert sorted([each["type"], each["data"]["game_id"]] for each in receiver.messages(2)) == webhook["due"]
            receiver.secret = webhook["secrets"][1]
            assert ok(sender.client(old.club_app.credential).post(f"{webhook['path']}/test"))["delivered"]
