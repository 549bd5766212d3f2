"""The label that keeps games under different rules apart, such as `v1/starter@2~9f3c01ab/mode=blitzkrieg`."""

import re
from typing import Any

import msgspec

from domain.match.rules import Rules, read_options

# Matches the card set's part, which a comparison of two card sets must look past.
CARD_SET_PART = r"/[^/=]+@\d+~[0-9a-f]+"

VERSION_PART = r"^v\d+"


def ruleset(rules: Rules[Any], at_first_turn: dict[str, Any], at_end: dict[str, Any]) -> str:
    """Options are named only where they differ from the game's defaults."""
    game, pin = type(rules), rules.setup.card_set
    defaults = read_options(game, {}, rules.seats, rules.card_set)
    pooled = (*game.options_type.length_only, *game.options_type.per_deal)

    def unusual(options: dict[str, Any]) -> list[str]:
        return [
            f"{name}={_plain(value)}"
            for name, value in sorted(options.items())
            if name not in pooled and _plain(value) != _plain(defaults.get(name))
        ]

    parts = [f"v{rules.setup.rules_version}"]
    if pin:
        parts.append(f"{pin.name}@{pin.version}~{pin.hash[:8]}")
    first, last = unusual(at_first_turn), unusual(at_end)
    return "/".join(parts + (first if first == last else [*first, "then", *last]))


def in_any_version(label: str) -> str:
    """The same play is the same game under any version of the rules. Fingerprints began with version 1's label."""
    return re.sub(VERSION_PART, "v1", label)


def _plain(value: object) -> str:
    """With no comma or slash, so that it can stand in `compare=A,B`."""
    text = msgspec.json.encode(value, order="sorted").decode()
    return re.sub(r"[^\w.:-]+", "_", text).strip("_") or "none"
