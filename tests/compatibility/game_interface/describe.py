"""What the frozen files beside this one hold."""

import inspect

import msgspec

from domain.match.parts.review import Evaluator
from domain.match.rules import Rules
from domain.match.scoring import score_entries
from tests.compatibility.game_interface.guess import Guess
from tests.support.tables import Table


def playthrough():
    """A game of Guess as a spectator reads it, and its scores."""
    table = Table(Guess, 3, seed=1)
    while not table.match.over:
        table.bot_move("greedy" if table.match.version % 2 else "random")
    lines = [table.sentence(event.version) for event in table.events]
    lines += [msgspec.json.encode(entry).decode() for entry in score_entries(table.rules, table.events)]
    return "\n".join([*lines, ""])


def parameters(thing):
    """The names of a function's parameters or a struct's fields, in order. None for anything else."""
    if inspect.isfunction(thing) or inspect.ismethod(thing):
        return list(inspect.signature(thing).parameters)
    return list(thing.__struct_fields__) if isinstance(thing, msgspec.StructMeta) else None


def is_implemented(kind):
    """Whether it is a class whose methods a game overrides, and the kernel then calls."""
    return inspect.isclass(kind) and (kind in Rules.__mro__ or issubclass(kind, (*Rules.__bases__, Evaluator)))


def members(kind):
    return set(dir(kind)) | {name for part in kind.__mro__ for name in inspect.get_annotations(part)}


def required(kind):
    """The members that have no default."""
    return sorted(kind.__abstractmethods__ | {name for name in members(kind) if not hasattr(kind, name)})
