"""What a command answers."""

from typing import Any, Generic, TypeVar

from msgspec import Struct

from domain.match.views import seen_facts
from service.games.commands.runner import CommandOptions, CommandResult
from service.http.reply import Reply, answer
from service.http.route import PerGame

F = TypeVar("F")
V = TypeVar("V")


class Answer(Struct, Generic[F, V], omit_defaults=True):
    """`hash` is the receipt: keep it with `version`. A dry run has none.

    `view` is left out under `Prefer: return=minimal`. A proposal adds its number, and a replaced token the new one.
    """

    version: int
    hash: str | None
    facts: list[F]
    view: V | None = None
    proposal: int | None = None
    token: str | None = None


ANSWER = PerGame(Answer, ("fact", "view"))
ANSWERS = {201: ANSWER, 200: ANSWER}


def answer_of(done: CommandResult, terms: CommandOptions) -> Answer[Any, Any]:
    event = done.events[-1]
    facts = seen_facts(done.game.match.rules, event.facts, done.viewer)
    return Answer(event.version, None if terms.dry_run else done.hashes[-1].hex(), facts, done.view)


def committed(value: Any, terms: CommandOptions, status: int = 201) -> Reply:
    return answer(value, 200 if terms.dry_run else status)
