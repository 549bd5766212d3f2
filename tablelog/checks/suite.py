"""Every check, and running them on one game."""

import traceback
from collections.abc import Collection, Iterator
from functools import reduce
from pathlib import Path
from typing import NamedTuple

from domain.cardsets.base import CardSet
from domain.refusal import Refusal
from tablelog.checks import endings, history, leaks, legal_moves, records, views, waivers, whole_games
from tablelog.checks.failure import CheckFailed
from tablelog.checks.subject import Check, Subject, Tried, ways_of
from tablelog.checks.table import Game

CHECKS: dict[str, Check] = {
    check.name: check
    for module in (whole_games, legal_moves, history, views, leaks, endings, waivers, records)
    for check in module.CHECKS
}
FRAMES_SHOWN = 4


class Outcome(NamedTuple):
    check: Check
    tried: Tried | None
    failure: str | None  # what is wrong, and in which game


def run_checks(game: Game, card_set: CardSet | None, seed: int = 1, only: Collection[str] = ()) -> Iterator[Outcome]:
    """Each check that applies to the game, over the ways of dealing, up to the first way in which it fails."""
    subjects = {way: Subject(game, card_set, way, seed) for way in ways_of(game)}
    for name, check in CHECKS.items():
        if (only and name not in only) or not (ways := check.ways_for(game)):
            continue
        try:
            tried = [each for way in ways if (each := check.run(subjects[way]))]
        except Exception as error:  # the game's own code may raise anything
            yield Outcome(check, None, _explain(error))
        else:
            yield Outcome(check, reduce(Tried.plus, tried) if tried else None, None)


def _explain(error: Exception) -> str:
    notes: list[str] = getattr(error, "__notes__", [])
    if isinstance(error, CheckFailed):
        return "\n".join([str(error), *notes])
    here = Path(__file__).parent
    frames = traceback.extract_tb(error.__traceback__)
    frames[:] = [frame for frame in frames if Path(frame.filename).parent != here][-FRAMES_SHOWN:] or frames[-1:]
    said = f"A command was refused with {error.code}" if isinstance(error, Refusal) else type(error).__name__
    return "\n".join([f"{said}: {error}", "".join(frames.format()).rstrip(), *notes])
