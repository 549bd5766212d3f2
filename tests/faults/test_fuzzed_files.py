"""Damaged records and score sheets. `FUZZ_TIMES=20 FUZZ_SEED=2` makes a longer run."""

import copy
import json
import random
import uuid
from collections import Counter
from contextlib import suppress

import pytest

from domain.registry import GAMES
from tests.support.records import parsed, rehashed, written
from tests.support.scorekeeper import script
from tests.support.server import ok
from tests.support.watching import log_lines

CASES = 150
NUMBERS = [0, 1, -1, 2, 3, 12, 13, 255, 2**15, 2**31, 2**63, 10**30, 0.5, 1e308]
TEXTS = ["", " ", "?", "JOKER", "AS", "seat:99", "name:9", "\0", "\ud800", "İß😀", "x" * 3000, "%s'\"\\"]
TEXTS += ["0000-01-01T00:00:00.000000Z", "9999-12-31T23:59:59.999999Z", "2026-02-30T00:00:00.000000Z"]
OTHERS = [None, True, False, [], {}, [[]], [None], [0, 0], {"type": "x"}, json.loads("[" * 80 + "]" * 80)]
BYTES = [b"\0", b"\xff", b'"', b",", b";", b"\t", b"\n", b"\r", b"{", b"[" * 2000, b"9" * 5000, b"1e999", b"\\ud800"]
BYTES += [b"\xef\xbb\xbf", "²".encode(), b"-1", b"=", b"NaN", b"x" * 140_000, b",," * 3000]


def places(value):
    """Every (container, key) inside it."""
    for key in list(value) if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def with_a_changed_value(lines, luck):
    lines = copy.deepcopy(lines)
    rare = [line for line in lines if line.get("type") != "move"]
    line = luck.choice(luck.choice([lines, rare]))
    spots = list(places(line))
    if "record" in line and luck.random() < 0.8:  # or a card set's many fields would take most of the changes
        spots = [(line, k) for k in line] + [p for k in ("move", "facts", "texts") for p in places(line.get(k, []))]
    holder, key = luck.choice(spots)
    old, how = holder[key], luck.random()
    elsewhere = [each[name] for other in luck.sample(lines, 3) for each, name in places(other)]
    if how < 0.1:
        del holder[key]
    elif how < 0.2 and isinstance(holder, list):
        holder.insert(key, old)
    elif how < 0.5:  # a value that is right somewhere else gets further than nonsense does
        holder[key] = copy.deepcopy(luck.choice([each for each in elsewhere if type(each) is type(old)] or elsewhere))
    elif how < 0.85 and type(old) in (int, str):
        holder[key] = luck.choice(NUMBERS if type(old) is int else TEXTS)
    else:
        holder[key] = luck.choice([*NUMBERS, *TEXTS, *OTHERS])
    return lines


def with_a_moved_line(lines, luck):
    lines = list(lines)
    at = luck.randrange(1, len(lines))
    line = lines.pop(at) if luck.random() < 0.6 else lines[at]
    if luck.random() < 0.6:
        lines.insert(luck.randint(1, len(lines)), line)
    return lines


def with_changed_bytes(data, luck):
    for _ in range(luck.randint(1, 3)):
        at = luck.randrange(min(len(data), luck.choice([120, len(data)])) + 1)
        put = luck.choice([b"", luck.randbytes(1), *BYTES])
        data = data[:at] + put + (data[at + luck.choice([0, 1, 8]) :] if luck.random() < 0.9 else b"")
    return data


def import_all(app, files):
    """Each must be refused with a reason, or else be a game that every route can read."""
    codes, failures, logged = Counter(), [], len(log_lines(app.server))
    for data in files:
        response = app.request("POST", "/v1/records", content=data, timeout=30)
        responses = [response]
        if response.status_code == 201:
            path = f"/v1/games/{response.json()['id']}"
            responses += [app.get(f"{path}{part}") for part in ("", "/events", "/record", "/scores", "/audit")]
        if bad := [each for each in responses if each.status_code >= 500]:
            [line, *_] = [x for x in log_lines(app.server) if x.get("request_id") == bad[0].headers["x-request-id"]]
            failures.append([(each["error"], each["frames"][-3:]) for each in line.get("errors", [])] or bad[0].text)
        elif response.status_code == 201:
            assert ok(responses[-1])["ok"], responses[-1].text
        codes[response.json().get("code", "imported")] += 1
        codes["stopped by the chain"] += "hash" in response.json().get("detail", "")
    print(dict(codes))
    assert failures == []
    ok(app.get("/v1/stats/immunity/seat-advantage", fresh=True))  # the lake takes in whatever was accepted
    assert [line for line in log_lines(app.server)[logged:] if "lake" in line["logger"] or "errors" in line] == []
    return codes


@pytest.fixture
def app(own_server):
    return own_server.admin.new_key("app")


@pytest.fixture
def records(app):
    """Short games of every kind, with disputes in them."""
    games = [app.new_game(kind, 3) for kind in GAMES]
    for game in games:
        game.play(10)
    for game in [*games, table := script(seats=3).entered(app, 12)]:
        game.undo(game.view()["version"] - 1)
        ok(game.command(game.seats[1], "undo", to_version=3, reason="a slip"))
        ok(game.command(game.seats[0], f"proposals/{game.view()['version']}/votes", accept=False))
        ok(game.command(game.referee, "pause", reason="tea"))
        ok(game.command(game.referee, "resume"))
        for seat in game.seats:
            if game.view()["status"] == "playing":
                ok(game.command(seat, "resign"))
    return [parsed(game.record()) for game in [*games, table]]


def test_a_damaged_record_gets_no_500(app, records, fuzz):
    times, seed = fuzz
    luck = random.Random(seed)

    def files():
        for _ in range(CASES * times // 2):
            lines = luck.choice(records)
            yield luck.choice([with_changed_bytes(written(lines), luck), written(with_a_changed_value(lines, luck))])

    assert import_all(app, files())["invalid_record"] > CASES * times / 10


def test_a_damaged_record_with_valid_hashes_gets_no_500(app, records, fuzz):
    times, seed = fuzz
    luck = random.Random(seed)

    def files():
        for _ in range(CASES * times):
            lines = copy.deepcopy(luck.choice(records))
            lines[0]["move"]["id"] = str(uuid.uuid4())  # so that one that is accepted is a new game
            lines = (with_a_moved_line if luck.random() < 0.2 else with_a_changed_value)(lines, luck)
            with suppress(LookupError, TypeError, ValueError):  # the damage was to what hashing needs
                yield written(rehashed(lines))

    codes = import_all(app, files())
    assert codes["imported"] > 0
    assert codes["stopped by the chain"] < codes["invalid_record"] / 10


def test_a_damaged_score_sheet_gets_no_500(app, fuzz):
    times, seed = fuzz
    luck, sheet = random.Random(seed), script()
    lines = [{"game": "immunity", "players": ["Ana", "Bo"], "options": sheet.options, "tags": ["t"]}, *sheet.bodies[:9]]
    lines += [
        {"seat": 0, "move": {"type": "resign"}, "played_at": "2026-01-01T10:00:00Z"},
        {"expect": {"winners": [1]}},
    ]
    columns = ["seat", "type", "card", "cards", "from", "target", "camp", "sideways", "played_at"]
    rows = [["game", "immunity"], ["players", "Ana", "Bo"], ["options", "rounds=1"], ["tags", "t"], columns]
    for body in lines[1:-1]:
        cells = body | body["move"] | {"cards": " ".join(body["move"].get("cards", []))}
        rows.append([str(cells.get(column, "")) for column in columns])

    def as_csv(table):
        return "\n".join(map(luck.choice(",;\t").join, table)).encode(errors="surrogatepass")

    def with_a_changed_cell():
        table = copy.deepcopy(rows)
        row = luck.choice(table)
        value = luck.choice([*NUMBERS, *TEXTS, *OTHERS, *GAMES, *luck.choice(rows), "rounds=[", "rounds=1e9"])
        row[luck.randrange(len(row))] = value if isinstance(value, str) else json.dumps(value)
        return table

    ways = [
        lambda: with_changed_bytes(written(lines), luck),
        lambda: with_changed_bytes(as_csv(rows), luck),
        lambda: written(with_a_changed_value(lines, luck)),
        lambda: as_csv(with_a_changed_cell()),
        lambda: as_csv(with_a_moved_line(rows, luck)),
    ]
    assert [app.post("/v1/records", whole).status_code for whole in (written(lines), as_csv(rows))] == [201, 201]
    codes = import_all(app, (luck.choice(ways)() for _ in range(CASES * times)))
    assert codes["imported"] > 0
    assert codes["invalid_field"] > 0
