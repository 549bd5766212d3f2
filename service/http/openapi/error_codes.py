"""Every error code: tablelog's own in `error_codes.txt`, one a line, and those that each installed game declares."""

from pathlib import Path

from domain.registry import GAMES
from service.http.openapi.schemas import Schema


def error_codes() -> set[str]:
    own = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").split()
    return {*own, *(code for game in GAMES.values() for code in (*game.refusal_codes, *game.waivable))}


def error_code_schema() -> Schema:
    """No field refers to it: were `code` this enum, a generated client would fail on a code that is new to it."""
    return {
        "description": "Every `code` that this version can give. Later versions add more.",
        "type": "string",
        "enum": sorted(error_codes()),
    }
