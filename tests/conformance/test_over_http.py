"""Each game through a real server, beside a copy of it on the domain.

The other files show that the domain tells no viewer too much. This one shows that the server tells each viewer
exactly what the domain does, by every route.
"""

import json

import msgspec
import pytest

from domain.match.chance import SeededDealer
from domain.match.decide import decide
from domain.match.facts import Drawn
from domain.match.viewer import Viewer
from domain.match.views import seen_event, seen_facts
from domain.record.verify import verify_record
from domain.refusal import Refusal
from tablelog.checks.candidates import Candidates
from tablelog.checks.swaps import showing_facts
from tests.conformance.playthroughs import Playthrough, every_game_and_way, middle_table, played, short_options
from tests.golden.regenerate import FOLDER
from tests.support.postgres import fresh_database
from tests.support.server import ok, refused, running_server
from tests.support.tables import ALL_SEEING

MOVES_BY_TOKEN = 60  # the rest go in batches
BATCH = 500


@pytest.fixture(scope="module")
def elsewhere(cluster, tmp_path_factory):
    """An app on a second server, to import into."""
    with running_server(fresh_database(cluster), tmp_path_factory.mktemp("elsewhere")) as server:
        yield server.admin.new_key("app")


def as_json(thing):
    return json.loads(msgspec.json.encode(thing))


def lines_of(record):
    return [json.loads(line) for line in record.splitlines()]


def start(game, way, app, database):
    seats = middle_table(game)
    dealing = "server" if way == "server" else "table"
    hosted = app.new_game(game.name, seats, dealing, options=short_options(game), rules_version=game.version)
    (secret,) = database.execute("SELECT secret FROM games WHERE id = %s", [hosted.id]).fetchone()
    return hosted, Playthrough(game, seats, way, dealer=SeededDealer(secret))


def check_view(answered, mirror, viewer):
    expected = as_json(mirror.view_of(viewer))
    assert {name: answered[name] for name in expected} == expected | {"id": answered["id"]}


def check_events(answered, mirror, viewer):
    for given, event in zip(answered, mirror.events, strict=True):
        seen = seen_event(mirror.rules, event, viewer)
        assert given["facts"] == as_json(seen.facts)
        assert given["sentence"] == mirror.sentence(event.version, viewer)
        assert event.version == 1 or given["move"] == as_json(seen.move)


def streamed(hosted, client, count):
    events = []
    headers = {"Authorization": f"Bearer {client.credential}"}
    with client.server.http.stream("GET", f"{hosted.path}/stream", headers=headers) as response:
        for line in response.iter_lines():
            if line.startswith("data: "):
                events.append(json.loads(line.removeprefix("data: ")))
            if len(events) == count:
                break
    return events


def check_attempts(hosted, mirror, seat, candidates):
    """Dry runs, and the refusal of each that is not allowed."""
    for move in candidates.some(mirror.legal(seat), 2) + candidates.some(candidates.for_seat(mirror, seat), 4):
        body = {"move": as_json(move)}
        answer = hosted.seats[seat].post(f"{hosted.path}/moves", body, dry_run="true")
        try:
            _, facts = decide(mirror.match.copy(), seat, move, None, dry_run=True)
        except Refusal as refusal:
            expected = (422, refusal.code, refusal.detail)
        else:
            assert ok(answer)["facts"] == as_json(seen_facts(mirror.rules, facts, Viewer(seat)))
            continue
        for response in (answer, hosted.move(seat, body["move"])):
            assert (*refused(response), response.json()["detail"]) == expected


def check_every_viewer(hosted, mirror, candidates):
    facts = [fact for event in mirror.events for fact in event.facts]
    secret = {fact.card for fact in facts if isinstance(fact, Drawn) and fact.secret} - {"?"}
    for viewer, client in zip(mirror.viewers, [hosted.spectator, *hosted.seats], strict=True):
        view, events = hosted.view(client), hosted.events(client)
        check_view(view, mirror, viewer)
        check_events(events, mirror, viewer)
        assert streamed(hosted, client, len(events)) == events
        earlier = max(1, len(events) // 2)
        check_view(hosted.view(client, at_version=earlier), mirror.at(earlier), viewer)
        recorded = verify_record(hosted.record(client).splitlines()).checked.events
        assert [as_json(event.facts) for event in recorded] == [event["facts"] for event in events]
        told = json.dumps([view, events])
        assert not [
            card for card in secret if f'"{card}"' in told and not showing_facts(mirror.rules, facts, viewer, [card])
        ]
        if viewer.seat is not None:
            check_attempts(hosted, mirror, viewer.seat, candidates)


def play_by_token(hosted, mirror, candidates):
    for number in range(MOVES_BY_TOKEN):
        if mirror.match.over:
            return
        if number in (MOVES_BY_TOKEN // 3, MOVES_BY_TOKEN - 1):
            check_every_viewer(hosted, mirror, candidates)
        seat, move = mirror.next_move("greedy")
        answer = ok(hosted.move(seat, as_json(move), expected_version=mirror.match.version))
        facts = mirror.do(seat, move)
        viewer = Viewer(seat, mirror.match.over)
        assert answer["facts"] == as_json(seen_facts(mirror.rules, facts, viewer))
        check_view(answer["view"], mirror, viewer)


def finish_in_batches(hosted, mirror):
    done = mirror.match.version
    rest = [{"seat": event.seat, "move": as_json(event.move)} for event in mirror.play_on("greedy").events[done:]]
    for first in range(0, len(rest), BATCH):
        ok(hosted.owner.post(f"{hosted.path}/moves/batch", {"moves": rest[first : first + BATCH]}))


@every_game_and_way
def test_a_game_is_played_seen_exported_and_imported(game, way, app, database, elsewhere):
    hosted, mirror = start(game, way, app, database)
    play_by_token(hosted, mirror, Candidates(played(game, way)))
    finish_in_batches(hosted, mirror)

    final = hosted.view()
    assert final["status"] == "finished"
    check_view(final, mirror, ALL_SEEING)
    check_events(hosted.events(), mirror, ALL_SEEING)
    assert ok(hosted.referee.get(f"{hosted.path}/audit"))["problems"] == []

    record = hosted.record()
    assert verify_record(record.splitlines()).checked.match.state == mirror.state
    assert ok(elsewhere.post("/v1/records", record))["id"] == hosted.id
    assert ok(elsewhere.get(hosted.path)) == final
    assert lines_of(elsewhere.get(f"{hosted.path}/record").content) == lines_of(record)


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.jsonl")), ids=lambda path: path.stem)
def test_a_golden_record_is_imported_and_exported_unchanged(path, elsewhere):
    imported = ok(elsewhere.post("/v1/records", path.read_bytes()))
    assert lines_of(elsewhere.get(f"/v1/games/{imported['id']}/record").content) == lines_of(path.read_bytes())
