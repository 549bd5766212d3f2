"""Small score sheets."""

from tests.support.scorekeeper import script

COLUMNS = ["seat", "type", "card", "from", "target", "camp", "sideways"]


def csv_sheet(*above, players="Ana,Zoë"):
    """The whole game of `script()`."""
    lines = ["game,immunity", f"players,{players}", "options,rounds=1", *above, ",".join(COLUMNS)]
    for body in script().bodies:
        move = body["move"] | {"seat": body["seat"]}
        move.setdefault("card", " ".join(move.get("cards", [])))
        lines.append(",".join(str(move.get(column, "")) for column in COLUMNS))
    return "\n".join(lines)


def walkover(*above, players="Ana,Bo", game="immunity", seat="1", played_at=""):
    lines = [f"game,{game}", f"players,{players}", *above, "seat,type,played_at", f"{seat},resign,{played_at}"]
    return "\n".join(lines).encode()
