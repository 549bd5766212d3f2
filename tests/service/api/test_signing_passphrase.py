import psycopg
from cryptography.hazmat.primitives.serialization import load_der_private_key

from tests.support.server import ok, refused

PASSPHRASE = "correct horse, battery staple"


def test_with_a_passphrase_no_private_key_is_stored_in_the_clear(start_server):
    plain = start_server()
    game = plain.admin.new_key("app").new_game()
    before = ok(game.owner.get(f"{game.path}/receipt"))["receipt"]
    locked = start_server(database_url=plain.database_url, signing_passphrase=PASSPHRASE)
    app = locked.client(game.owner.credential)

    def stored_keys():
        with psycopg.connect(plain.database_url) as connection:
            return connection.execute("SELECT public, private FROM signing_keys ORDER BY created_at").fetchall()

    after = ok(app.get(f"{game.path}/receipt"))["receipt"]
    ok(locked.admin.post("/v1/signing-keys"))
    *retired, (public, private) = stored_keys()
    assert [each for _, each in retired] == [None, None]  # the plain key was retired, not encrypted where it lay
    key = load_der_private_key(private, PASSPHRASE.encode())
    assert (key.public_key().public_bytes_raw(), key.private_bytes_raw() in private) == (public, False)

    unsigned = game.owner.get(f"{game.path}/receipt")
    assert refused(unsigned) == (503, "signing_key_locked")
    assert "TABLELOG_SIGNING_PASSPHRASE" in unsigned.json()["detail"]
    for receipt in (before, after):  # checking needs no passphrase
        assert ok(game.owner.get(f"{game.path}/audit", receipt=receipt))["ok"]
    ok(plain.admin.post("/v1/signing-keys"))  # the way out, if the passphrase is lost
    assert game.owner.get(f"{game.path}/receipt").is_success
