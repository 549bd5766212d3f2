"""Freezes the interface that this release's games implement: `python -m tests.compatibility.game_interface.freeze`.

It writes `names-VERSION.json`, and never replaces one. `test_game_interface.py` says what the file holds.
"""

import ast
import inspect
import json
from pathlib import Path
from pkgutil import resolve_name

from domain.match.parts.review import Evaluator
from domain.match.rules import Rules
from domain.registry import GAMES, versions_of
from tests.compatibility.game_interface.describe import members, parameters, required
from tests.compatibility.game_interface.guess import Guess
from tests.compatibility.release import this_version
from tests.support.cards import starter_set
from tests.support.server import ROOT
from tests.support.tables import Table


def used():
    """What the games import, with the members that they mention. Of the two classes to implement, every member."""
    files = [path for name in GAMES for path in (ROOT / "domain" / name).rglob("*.py")]
    nodes = [node for path in files for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))]
    mentioned = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    mentioned |= {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    imported = {"domain.match.rules:Rules"}
    for node in (node for node in nodes if isinstance(node, ast.ImportFrom)):
        package, _, inner = node.module.partition(".")
        if node.module == "domain":
            for module in (f"domain.{alias.name}" for alias in node.names if alias.name not in GAMES):
                imported |= {f"{module}:{name}" for name in mentioned & set(dir(resolve_name(module)))}
        elif package == "domain" and inner.partition(".")[0] not in GAMES:
            imported |= {f"{node.module}:{alias.name}" for alias in node.names}
    names = set(imported)
    for name in imported:
        if inspect.isclass(kind := resolve_name(name)):
            wanted = [each for each in dir(kind) if kind in (Rules, Evaluator) or each in mentioned]
            names |= {f"{name}.{each}" for each in wanted if not each.startswith("_")}
    return {name: parameters(resolve_name(name)) for name in sorted(names)}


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
        file.write(json.dumps(names).replace(', "domain.', ',\n"domain.') + "\n")


if __name__ == "__main__":
    main()
