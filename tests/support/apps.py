"""Players' tokens, invitations and the feed, as an app uses them."""

import json
from contextlib import contextmanager
from urllib.parse import quote

from tests.support.server import ok


def player_token(app, player, **body):
    """A client with a new token of that player."""
    issued = ok(app.post(f"/v1/players/{quote(player, safe='')}/tokens", body))
    client = app.server.client(issued["token"])
    client.token_path = f"/v1/players/{quote(player, safe='')}/tokens/{issued['token_id']}"
    return client


def invite(app, seats=2, game="immunity", **fields):
    """The invitation's path."""
    return f"/v1/invitations/{ok(app.post('/v1/invitations', {'game': game, 'seats': seats, **fields}))['code']}"


def whole_feed(client, after="0", limit=1000):
    events = []
    while page := ok(client.get("/v1/feed", after=after, limit=limit))["events"]:
        events, after = events + page, page[-1]["cursor"]
    return events


@contextmanager
def feed_stream(client, last_event_id=None, **params):
    """The events of the feed's stream, with None for each heartbeat."""
    headers = {"Authorization": f"Bearer {client.credential}"}
    headers |= {"Last-Event-ID": last_event_id} if last_event_id else {}
    with client.server.http.stream("GET", "/v1/feed/stream", headers=headers, params=params) as response:
        assert response.status_code == 200, response.read()
        lines = (line for line in response.iter_lines() if line.startswith(("data:", ":")))
        yield (json.loads(line[5:]) if line.startswith("data:") else None for line in lines)
