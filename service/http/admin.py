"""Keys, and erasing players."""

from urllib.parse import unquote
from uuid import UUID

from msgspec import Struct

from service.access import keys
from service.games.commands.erasure import Erased, erase_player
from service.http.call import Call
from service.http.reply import Reply, answer
from service.http.route import route
from service.problems import bad_field
from service.shapes import Body

TAG = "Administration"


class KeyList(Struct):
    keys: list[keys.KeyInfo]


class AppQuery(Body):
    app: UUID | None = None


@route("POST", "/v1/keys", TAG, {201: keys.IssuedKey}, body=keys.NewKey)
async def create_key(call: Call) -> Reply:
    """Make a key

    Takes an admin's key. The new key is shown only here, and on a retry.
    """
    wanted = await call.body(keys.NewKey)
    return answer(await keys.issue_key(call.runtime, call.caller, wanted, call.request(wanted)), 201)


@route("GET", "/v1/keys", TAG, {200: KeyList})
async def list_keys(call: Call) -> Reply:
    """List keys"""
    return answer(KeyList(await keys.list_keys(call.runtime, call.caller)))


@route("DELETE", "/v1/keys/{key_id}", TAG, {204: None})
async def revoke_key(call: Call) -> Reply:
    """Revoke a key

    Its app's games and their tokens live on.
    """
    await keys.revoke_key(call.runtime, call.caller, call.path("key_id"))
    return Reply(204)


@route("DELETE", "/v1/players/{player:path}", TAG, {200: Erased}, query=AppQuery)
async def delete_player(call: Call) -> Reply:
    """Erase a player

    Deletes their names, their app's id for them, the texts that they wrote, and the texts and tags
    in their games that mention them. Every game still verifies. An admin names the `app`.
    """
    app = call.query(AppQuery).app
    # From the raw path, since an id may hold slashes that the router would tidy away.
    player = unquote(call.scope["raw_path"].decode("latin-1").partition("/players/")[2])
    if "\0" in player:
        raise bad_field("player", "it holds a NUL character")
    return answer(await erase_player(call.runtime, call.caller, player, str(app) if app else None))


ROUTES = [create_key, list_keys, revoke_key, delete_player]
