import json
from base64 import urlsafe_b64decode, urlsafe_b64encode
from uuid import uuid4

import psycopg
import pytest
from click.testing import CliRunner
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from service.cli.verify import verify
from tests.support.postgres import fresh_database
from tests.support.records import parsed, rehashed, written
from tests.support.server import Game, ok, refused, tablelog

JWKS = "/.well-known/jwks.json"


def decoded(part):
    return urlsafe_b64decode(part + "==")


def claims_of(receipt, keys):
    """Checked by RFC 7515 and RFC 8037 directly, without the library that signed it."""
    header, payload, signature = receipt.split(".")
    assert json.loads(decoded(header))["alg"] == "EdDSA"
    [key] = [key for key in keys["keys"] if key["kid"] == json.loads(decoded(header))["kid"]]
    assert (key["kty"], key["crv"], "d" in key) == ("OKP", "Ed25519", False)
    Ed25519PublicKey.from_public_bytes(decoded(key["x"])).verify(decoded(signature), f"{header}.{payload}".encode())
    return json.loads(decoded(payload))


def receipt_of(game, **params):
    return ok(game.spectator.get(f"{game.path}/receipt", **params))["receipt"]


@pytest.fixture
def finished(app):
    game = app.new_game()
    game.play(3)
    ok(game.command(game.seats[1], "resign"))
    return game


@pytest.fixture
def check(server, tmp_path):
    """Runs `tablelog verify`, with the shared server's keys unless given others or None."""

    def check(record, *receipts, keys=...):
        (tmp_path / "record").write_bytes(record)
        arguments = [str(tmp_path / "record"), *(f"--receipt={each}" for each in receipts)]
        if keys is not None:
            (tmp_path / "keys").write_text(json.dumps(ok(server.http.get(JWKS)) if keys is ... else keys))
            arguments += ["--jwks", str(tmp_path / "keys")]
        ran = CliRunner().invoke(verify, arguments, catch_exceptions=False)
        return ran.exit_code, ran.output

    return check


def test_a_receipt_is_signed_for_any_version_by_any_server(server, second_server, finished):
    keys, hashes = ok(server.http.get(JWKS)), [event["hash"] for event in finished.events()]
    claims = claims_of(receipt_of(finished), keys)
    assert claims | {"iat": 0} == {"game": finished.id, "version": 5, "hash": hashes[4], "imported": False, "iat": 0}
    elsewhere = second_server.client(finished.seats[0].credential)
    assert claims_of(ok(elsewhere.get(f"{finished.path}/receipt", version=2))["receipt"], keys)["hash"] == hashes[1]
    assert refused(finished.spectator.get(f"{finished.path}/receipt", version=6)) == (404, "no_such_version")
    assert finished.view()["version"] == 5


def test_a_rewritten_record_contradicts_a_signed_receipt(finished, check):
    receipt, lines = receipt_of(finished, version=3), parsed(finished.record())
    assert check(finished.record(), receipt)[0] == 0
    lines[1]["recorded_at"] = "2026-01-01T00:00:00.000Z"
    forged = written(rehashed(lines))
    assert check(forged)[0] == 0
    code, said = check(forged, receipt)
    assert (code, "contradicts a receipt that the server signed" in said) == (1, True)


def test_a_receipt_that_proves_nothing_does_not_accuse_the_record(app, finished, check):
    header, payload, signature = receipt_of(finished).split(".")
    changed = urlsafe_b64encode(decoded(payload).replace(b'"version":5', b'"version":4')).decode().rstrip("=")
    unsigned = urlsafe_b64encode(decoded(header).replace(b"EdDSA", b"none")).decode().rstrip("=")
    for receipt, why in [
        (f"{header}.{changed}.{signature}", "does not match its signature"),
        (f"{unsigned}.{payload}.", "does not match its signature"),
        ("a.b.c", "cannot be read"),
        (receipt_of(app.new_game()), "another game"),
    ]:
        code, said = check(finished.record(), receipt)
        assert (code, why in said, "contradicts" in said) == (1, True, False), said
        assert refused(app.get(f"{finished.path}/audit", receipt=receipt))[0] == 400
    assert ok(app.get(f"{finished.path}/audit", receipt=receipt_of(finished)))["ok"]
    assert check(finished.record(), receipt_of(finished), keys=None)[0] == 2
    assert check(finished.record(), keys=[1])[0] == 2


def test_a_record_is_signed_only_on_request_and_checked_only_with_given_keys(server, app, finished, check):
    assert parsed(finished.record())[0]["record"]["format_version"] == 1
    signed = finished.spectator.get(f"{finished.path}/record", signed=True).content
    lines = parsed(signed)
    assert lines[0]["record"]["format_version"] == 2
    assert claims_of(lines[0]["record"]["receipt"], ok(server.http.get(JWKS)))["hash"] == lines[-1]["hash"]
    assert "The server signed version 5" in check(signed)[1]
    assert "signature was not checked" in check(signed, keys=None)[1]
    assert "is not signed" in check(finished.record())[1]
    assert ok(app.post("/v1/records", signed))["created"] is False
    lines[1]["recorded_at"] = "2026-01-01T00:00:00.000Z"
    assert "contradicts a receipt that the server signed" in check(written(rehashed(lines)))[1]
    assert check(written(rehashed(lines)), keys=None)[0] == 1


def test_the_receipt_of_a_composed_record_says_that_it_was_imported(server, app, finished, check):
    lines = parsed(finished.record())
    lines[0]["move"]["id"] = str(uuid4())
    game = Game(app, ok(app.post("/v1/records", written(rehashed(lines)))))
    assert claims_of(receipt_of(game), ok(server.http.get(JWKS)))["imported"] is True
    assert "imported" in check(game.record(), receipt_of(game))[1]
    assert "imported" not in check(finished.record(), receipt_of(finished))[1]


def test_keys_rotate_survive_a_backup_and_can_be_withdrawn(cluster, start_server, check, tmp_path):
    first = start_server()
    game = first.admin.new_game()
    old = receipt_of(game)
    assert refused(first.admin.new_key("app").post("/v1/signing-keys"))[0] == 403
    new_key = ok(first.admin.post("/v1/signing-keys", key="once"))
    assert ok(first.admin.post("/v1/signing-keys", key="once")) == new_key
    keys = ok(first.http.get(JWKS))
    assert (len(keys["keys"]), keys["keys"][0]) == (2, new_key)
    assert claims_of(old, keys)["game"] == claims_of(receipt_of(game), {"keys": [new_key]})["game"] == game.id
    assert "none of these public keys" in check(game.record(), old)[1]

    assert first.run("backup", tmp_path / "backup").returncode == 0
    url = fresh_database(cluster)
    assert tablelog("restore", tmp_path / "backup", database_url=url, data_dir=tmp_path / "data").returncode == 0
    with psycopg.connect(first.database_url) as saved, psycopg.connect(url) as restored:
        stored = "SELECT id, public, private IS NULL, private FROM signing_keys ORDER BY created_at"
        assert restored.execute(stored).fetchall() == saved.execute(stored).fetchall()
        assert [retired for _, _, retired, _ in restored.execute(stored)] == [True, False]
    assert first.admin.request("DELETE", f"/v1/signing-keys/{keys['keys'][1]['kid']}").status_code == 204
    assert ok(first.http.get(JWKS)) == {"keys": [new_key]}
