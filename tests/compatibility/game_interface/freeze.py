"""Freezes the interface that this release's games implement: `python -m tests.compatibility.game_interface.freeze`.

It writes `names-VERSION.json` and `bridge-VERSION.zip`, and never replaces one. `test_game_interface.py` says what
they hold.
"""

import ast
import inspect
import json
from pathlib import Path
from pkgutil import resolve_name

import tablelog.game
from domain.match.parts.review import Evaluator
from domain.match.rules import Rules
from domain.registry import GAMES, versions_of
from tests.compatibility.game_interface import package
from tests.compatibility.game_interface.describe import is_implemented, members, parameters, required
from tests.compatibility.game_interface.guess import Guess
from tests.compatibility.release import this_version
from tests.support.cards import starter_set
from tests.support.server import ROOT
from tests.support.tables import Table

OTHER_GAMES = ("docs/examples/bridge/tablelog_bridge", "service/cli/game_template")


def used():
    """All of `tablelog.game`, with the members that a game mentions. Of the classes to implement, every member."""
    folders = [*(ROOT / "domain" / name for name in GAMES), *(ROOT / each for each in OTHER_GAMES)]
    files = [path for folder in folders for path in folder.rglob("*.py")]
    nodes = [node for path in files for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))]
    mentioned = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    mentioned |= {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    names = set(tablelog.game.__all__)
    for name in tablelog.game.__all__:
        if inspect.isclass(kind := getattr(tablelog.game, name)) or inspect.ismodule(kind):
            wanted = [each for each in dir(kind) if is_implemented(kind) or each in mentioned]
            names |= {f"{name}.{each}" for each in wanted if not each.startswith("_")}
    return {name: parameters(resolve_name(name)) for name in sorted(f"tablelog.game:{name}" for name in names)}


def own():
    found = set()
    for name, game in GAMES.items():
        for version in versions_of(game):
            found |= set(dir(version)) | set(vars(Table(version, 3, card_set=starter_set(name)).rules))
    found -= members(Rules) | set(vars(Table(Guess, 2).rules))
    return sorted(name for name in found if not name.startswith("__"))


def main():
    names = {"required": required(Rules), "required_of_evaluator": required(Evaluator), "own": own(), "used": used()}
    with open(Path(__file__).with_name(f"names-{this_version()}.json"), "x") as file:
        file.write(json.dumps(names).replace(', "tablelog.', ',\n"tablelog.') + "\n")
    package.freeze(this_version())


if __name__ == "__main__":
    main()
