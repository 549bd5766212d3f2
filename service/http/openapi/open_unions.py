"""For generators whose clients parse what they get: stand-ins for a game, move or fact that the client does not know.

They are not in the plain document, where they would keep TypeScript from telling views apart by their `game`.
"""

from typing import Any

from msgspec import Struct

from domain.match.views import ViewOf
from service.http.openapi.schemas import REFERENCE, Schema, any_of

_BYTES = "application/octet-stream"


class OtherMove(Struct):
    """A move or a command that this client does not know, with all its fields. It can be sent back as it is."""

    type: str


class OtherFact(Struct):
    """A fact that this client does not know, with all its fields."""

    type: str


class OtherTable(Struct):
    """The table of a game that this client does not know."""


_view: Any = ViewOf
OTHER_PARTS: dict[str, Any] = {
    "move": OtherMove,
    "command": OtherMove,
    "fact": OtherFact,
    "table": OtherTable,
    "view": _view[OtherMove, OtherTable],
}


def open_up(paths: Schema, components: Schema) -> None:
    for name in ("OtherMove", "OtherFact", "OtherTable"):
        components[name]["additionalProperties"] = True
    for name, schema in components.items():
        if "OtherMove" in name and name != "OtherMove":  # a generic, whose name `with_short_names` shortens
            schema["title"] = "Other" + schema["title"].partition("[")[0].removesuffix("Of")
    components["AnyMove"]["anyOf"].append({"$ref": REFERENCE + "OtherMove"})
    for struct, name in (("NewGame", "options"), ("HouseRulesBody", "changes")):
        fields = components[struct]["properties"]
        fields[name] = any_of([fields[name], {"$ref": REFERENCE + "AnyOptions"}])
    for operation in (operation for methods in paths.values() for operation in methods.values()):
        _files_as_bytes(operation.get("requestBody", {}), keep="application/json")
        for response in operation["responses"].values():
            _files_as_bytes(response, keep=("application/json", "text/"))


def _files_as_bytes(body: Schema, keep: str | tuple[str, ...]) -> None:
    """Generators warn of a media type that they do not know, and skip it."""
    content = body.get("content", {})
    for media_type in [each for each in content if each != _BYTES and not each.startswith(keep)]:
        del content[media_type]
        content[_BYTES] = {"schema": {"type": "string", "format": "binary"}}
