"""No check passes a changed result in silence: in the audit, `tablelog verify` or the console."""

import pytest
from playwright.sync_api import expect

from tests.support.records import parsed, written
from tests.support.scorekeeper import enter, script
from tests.support.server import ok, tablelog
from tests.web.console import PHONE, Forms, text_of
from tests.web.tables import immunowars

NAMES = ["Ana", "Ben"]
[WINNER] = script().winners
FIRST, SECOND = NAMES[WINNER], NAMES[1 - WINNER]


@pytest.fixture
def penalised(app):
    """A finished game whose last entry is a penalty that changes the winner."""
    game = script().entered(app, players=NAMES)
    game.last = game.events()[-1]
    game.receipt = f"{game.last['version']}:{game.last['hash']}"
    ok(game.command(game.referee, "adjustments", seat=WINNER, points=-500, reason="Marked cards"))
    return game


def without_last_line(record, **header):
    lines = parsed(record)[:-1]
    lines[0]["record"] |= {"last_version": len(lines), **header}
    return written(lines)


def check(forms, path, record, **fields):
    response = forms.http.post(path, data=fields, files={"file": ("a.jsonl", record)})
    assert response.status_code == 200, response.text
    return text_of(response.text)


def test_a_cut_record_and_another_games_fail_against_the_stored_game(server, app, penalised):
    cut, tab = without_last_line(penalised.record()), f"/games/{penalised.id}/check-record?as=spectator"
    spectator = Forms(server, penalised.spectator)
    for said in (check(spectator, tab, cut), check(Forms(server, app), "/check", cut)):
        assert "✕ The record is not the whole game" in said
        assert f"The referee adjusted {FIRST}'s score by -500. {SECOND} won the game." in said
        assert "✓" not in said
    assert "✕ This is the record of another game" in check(spectator, tab, script().entered(app).record())
    assert "✓ The record is the whole game" in check(spectator, tab, penalised.record())


def test_only_a_record_that_was_signed_whole_shows_that_it_is_complete(server, app, penalised, tmp_path):
    (keys := tmp_path / "keys").write_bytes(server.http.get("/.well-known/jwks.json").content)
    earlier = ok(app.get(f"{penalised.path}/receipt", version=penalised.last["version"]))["receipt"]
    signed = Forms(server, penalised.spectator).page("/record").encode()
    assert "receipt" not in parsed(penalised.record())[0]["record"]
    stranger = Forms(server, server.admin.new_key("app"))
    cut = without_last_line(penalised.record()), without_last_line(signed, receipt=earlier)
    for record in (*cut, signed):
        verified = tablelog("verify", "-", "--jwks", keys, input=record.decode())
        for said in (verified.stdout, check(stranger, "/check", record)):
            assert ("cannot show that it is complete" in said) == (record is not signed)
            assert f"{SECOND if record is signed else FIRST} won. Scores: " in said


def test_each_check_tells_what_was_changed_since_a_receipt(server, app):
    game = app.new_game(players=NAMES, dealing="table", options={"rounds": 1})
    deal = ["6S KS 4H JS 8D 6C 3C 5H", "7S 9H JD 2H 7H JS KC 8D"]
    enter(game, [{"move": {"type": "reveal", "cards": cards.split()}} for cards in deal])
    ok(game.command(game.referee, "adjustments", seat=0, points=100, reason="Before the receipt"))
    last = ok(game.command(game.referee, "finish", reason="Time"))
    receipt = f"5:{last['hash']}"
    ok(game.command(game.referee, "adjustments", seat=1, points=7, reason="A slip"))
    game.undo(5)
    mended = {"type": "reveal", "cards": deal[0].replace("5H", "QD").split()}
    ok(game.command(game.referee, "corrections", reason="Misread", edits=[{"version": 2, "replace": mended}]))
    ok(game.command(game.referee, "adjustments", seat=1, points=900, reason="Cheated"))

    history = ok(app.get(f"{game.path}/audit", receipt=receipt))["history"]
    assert (history["result_then"][:8], history["result"][:8]) == ("Ana won.", "Ben won.")
    kinds = [(each["type"], each["undone"]) for each in history["revisions"]]
    assert kinds == [("adjustment", True), ("undo", False), ("correction", False), ("adjustment", False)]
    assert "Version 2, “Ana drew" in history["revisions"][2]["summary"]
    spectator = Forms(server, game.spectator)
    for said in (
        tablelog("verify", "-", "--receipt", receipt, input=game.record().decode()).stdout,
        text_of(spectator.http.post(f"/games/{game.id}/check?as=spectator", data={"receipt": receipt}).text),
        check(spectator, "/check", game.record(), receipt=receipt),
    ):
        for sentence in (
            history["result"],
            history["result_then"],
            *(each["summary"] for each in history["revisions"]),
        ):
            assert sentence in said
        assert "Before the receipt" not in said
        assert "nothing up to" not in said.lower()


def test_an_old_pass_does_not_stay_under_a_refused_file(visit, penalised):
    page = visit(penalised.spectator, PHONE)
    page.goto(f"{penalised.owner.server.url}/check")
    page.set_input_files("[name=file]", {"name": "a.jsonl", "mimeType": "text/plain", "buffer": penalised.record()})
    page.tap("#check-record button")
    expect(page.locator("#result")).to_contain_text(f"{SECOND} won.")
    page.fill("[name=receipt]", "not a receipt")
    page.press("[name=receipt]", "Enter")
    expect(page.locator("#check-record .refusal")).to_contain_text("copied whole")
    expect(page.locator("#result")).to_be_empty()


@pytest.mark.parametrize(("anas_hand", "listed"), [(["?"] * 4, set()), (["adrenaline", "?", "?", "?"], {0})])
def test_looks_at_hands_that_were_never_entered_are_not_listed(server, app, anas_hand, listed):
    game = immunowars(app, anas_hand)
    for seat in range(2):
        game.view(game.referee, seat=seat)
        for part in ("events", "record"):
            assert game.referee.get(f"{game.path}/{part}", seat=seat).is_success
    ok(game.referee.post(f"{game.path}/undo", {"to_version": 1, "reason": "r"}, dry_run=True))
    assert {look["seat"] for look in ok(game.spectator.get(f"{game.path}/looks"))["looks"]} == listed
    assert ("No referee has looked" in Forms(server, game.spectator).page("/manage")) == (not listed)


def test_a_check_gives_a_titles_exact_scores_and_names_an_amendment(app):
    ok(app.request("PUT", "/v1/titles/sprint", json={"title": "Sprint", "wins": "low"}))
    path = f"/v1/games/{ok(app.post('/v1/results', {'game': 'sprint', 'players': NAMES, 'scores': [9.6, 9.7]}))['id']}"
    ok(app.post(f"{path}/result", {"scores": [9.8, 9.7], "reason": "The photo"}))
    history = ok(app.get(f"{path}/audit"))["history"]
    assert history["result"] == "Ben won. Scores: Ana 9.8, Ben 9.7."
    assert [each["reason"] for each in history["revisions"]] == ["The photo"]
