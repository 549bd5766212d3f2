"""Which options a unanimous vote may change, and when. The voting itself is the same in every game."""

from typing import Any

import msgspec
from msgspec.structs import asdict

from domain.field_errors import field_error
from domain.immunomon.options import ImmunomonOptions
from domain.immunomon.state import ImmunomonState
from domain.refusal import Refusal


def amended(state: ImmunomonState, changes: dict[str, Any]) -> ImmunomonOptions:
    now = state.options
    if state.turn and not now.flexible:
        raise Refusal(
            "house_rules_fixed",
            "House rules can change during the game only if all agreed to `flexible` before the first turn.",
        )
    preset = {"hp": None, "pathogen_numbers": None} if "difficulty" in changes else {}
    try:
        new = msgspec.convert({**asdict(now), **preset, **changes}, ImmunomonOptions).filled()
    except msgspec.ValidationError as error:
        why, known = field_error(error, ImmunomonOptions, "changes"), now.__struct_fields__
        raise Refusal("invalid_options", "{why} The house rules are: {options}.", why=why, options=known) from None
    if new == now:
        raise Refusal("nothing_to_change", "These are the rules already.")
    if new.opening_hand != now.opening_hand and state.phase != "decks":
        raise Refusal("house_rules_fixed", "`opening_hand` cannot change once the deal has begun.")
    picked = [state.areas[seat].number for seat in state.fighting() if state.areas[seat].number]
    if not new.shared_numbers and len(set(picked)) < len(picked):
        raise Refusal("house_rules_fixed", "`shared_numbers` cannot end while two seats share a number.")
    return new
