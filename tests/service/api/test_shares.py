"""Read-only tokens of a game."""

from tests.support.server import ok, refused


def share(game, client, key=None):
    made = ok(client.post(f"{game.path}/shares", key=key))
    return made["id"], client.server.client(made["token"])


def test_a_share_reads_as_a_spectator_changes_nothing_and_is_no_event(app):
    game = app.new_game("immunomon")
    game.play(1)
    seat, move = game.next_move()
    _, reader = share(game, game.seats[0])
    assert game.view(reader) == game.view(game.spectator) != game.view(game.seats[0])
    assert (game.events(reader), game.record(reader)) == (game.events(), game.record())
    for response in [
        reader.get(game.path, seat=0),
        reader.post(f"{game.path}/moves", {"move": move, "seat": seat}),
        reader.post(f"{game.path}/pause"),
        reader.post(f"{game.path}/shares"),
        reader.get(app.new_game().path),
        reader.get("/v1/games"),
    ]:
        assert refused(response) == (403, "forbidden")
    assert game.view()["version"] == 2


def test_a_retry_gives_the_same_share(app):
    game = app.new_game()
    first, again = (ok(game.spectator.post(f"{game.path}/shares", key="once")) for _ in range(2))
    assert [first] == [again] == ok(game.spectator.get(f"{game.path}/shares"))["shares"]


def test_its_maker_or_the_referee_revokes_it(app):
    game = app.new_game()
    (first, by_ana), (second, by_bo) = (share(game, seat) for seat in game.seats)
    assert game.view(by_ana) == game.view(by_bo)
    listed = ok(game.referee.get(f"{game.path}/shares"))["shares"]
    assert [(each["made_by"], each.get("token")) for each in listed] == [("seat:0", None), ("seat:1", None)]
    for stranger in (game.seats[1], by_ana):
        assert refused(stranger.request("DELETE", f"{game.path}/shares/{first}")) == (404, "share_not_found")
    for client, share_id, reader in [(game.seats[0], first, by_ana), (game.referee, second, by_bo)]:
        assert client.request("DELETE", f"{game.path}/shares/{share_id}").status_code == 204
        assert refused(reader.get(game.path)) == (401, "unauthorized")


def test_it_ends_with_the_token_that_made_it_and_so_does_its_stream(app):
    game = app.new_game()
    _, reader = share(game, game.seats[0])
    headers = {"Authorization": f"Bearer {reader.credential}"}
    with app.server.http.stream("GET", f"{game.path}/stream", headers=headers) as stream:
        assert stream.status_code == 200
        ok(game.command(game.referee, "tokens", holder="seat:0"))
        stream.read()  # it returns only once the server has ended the stream
    assert refused(reader.get(game.path)) == (401, "unauthorized")
