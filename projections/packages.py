"""Finds the installed games by their entry points, and their extras in their own packages.

tablelog's own four are found like any other.
"""

import inspect
import logging
import re
import sys
from functools import cache
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from importlib.resources import files
from importlib.resources.abc import Traversable
from importlib.util import find_spec
from pathlib import Path
from pkgutil import iter_modules
from types import ModuleType
from typing import TYPE_CHECKING, Any

import msgspec

from domain.match.review.model import Model
from domain.registry import GAMES, InstalledGame
from projections import sql

if TYPE_CHECKING:
    from domain.match.rules import Rules

GROUP = "tablelog.games"
MODEL_FILE = "model.json"
# Entry points have no order, but released lists and menus begin with these. The other games follow by name.
_FIRST = ("immunity", "domination", "immunowars", "immunomon")
_NAME = re.compile(r"[a-z][a-z0-9_-]{0,31}")
_REQUIRED = (
    *("name", "title", "version", "min_seats", "max_seats", "max_turns", "gaining_draws"),
    *("options_type", "state_type", "table_type", "move_types", "fact_types"),
)


class Unusable(Exception):
    """The message says why a game cannot be played."""


def find_games() -> list[InstalledGame]:
    entries = sorted(entry_points(group=GROUP), key=_order)
    return [_load(entry, entries) for entry in entries]


def _python_package(game: "type[Rules[Any]]") -> str | None:
    """The one that holds the module of the game's class. A game that is a single module has none, and so no extras."""
    return sys.modules[game.__module__].__package__


def game_folder(game: "type[Rules[Any]]") -> Traversable | None:
    package = _python_package(game)
    return files(package) if package else None


def game_file(game: "type[Rules[Any]]", name: str) -> Traversable | None:
    folder = game_folder(game)
    return file if folder and (file := folder / name).is_file() else None


def read_model(game: "type[Rules[Any]]") -> Model | None:
    """Raises `Unusable` for a file that is damaged, or was fitted for other features."""
    if (file := game_file(game, MODEL_FILE)) is None:
        return None
    advice = f"Run `tablelog games fit {game.name}` to make it again."
    try:
        model = msgspec.json.decode(file.read_text(encoding="utf-8-sig"), type=Model)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise Unusable(f"{MODEL_FILE} cannot be read: {error}. {advice}") from None
    names = set(game.review_feature_names())
    if not model.weights or any(each.keys() != names for each in model.weights.values()):
        raise Unusable(f"{MODEL_FILE} has weights for other features than the game has. {advice}")
    return model


def _attach_model(versions: "tuple[type[Rules[Any]], ...]") -> None:
    """A game can be played without its model, and must load for `games fit` to mend it."""
    game = versions[-1]
    try:
        model = read_model(game)
    except Unusable as error:
        logging.getLogger(__name__).warning("%s: %s Until then it is not used.", game.name, error)
        return
    for version in versions if model else ():
        if version.evaluator_type is game.evaluator_type:
            version.packaged_model = model


@cache
def game_module(game: "type[Rules[Any]]", name: str) -> ModuleType | None:
    package = _python_package(game)
    return import_module(f"{package}.{name}") if package and find_spec(f"{package}.{name}") else None


@cache
def game_statements(game: "type[Rules[Any]]", name: str) -> dict[str, str]:
    """The named statements in one of the game's SQL files."""
    file = game_file(game, name)
    return sql.statements(file) if file else {}


def game_sources() -> dict[str, list[Path]]:
    """The files of each outside game, under its name and version."""
    found = {}
    for name, game in GAMES.playable.items():
        if not game.is_own:
            module = Path(inspect.getfile(GAMES[name]))
            sources = module.parent.rglob("*") if _python_package(GAMES[name]) else [module]
            found[f"{name} {game.package_version}"] = sorted(sources)
    return found


def _package(entry: EntryPoint) -> str:
    assert entry.dist is not None
    return entry.dist.name


def _order(entry: EntryPoint) -> tuple[int, str, str]:
    return _FIRST.index(entry.name) if entry.name in _FIRST else len(_FIRST), entry.name, _package(entry)


def _load(entry: EntryPoint, entries: list[EntryPoint]) -> InstalledGame:
    assert entry.dist is not None
    found = InstalledGame(entry.name, entry.dist.name, entry.dist.version)
    try:
        _check_name(found, [_package(other) for other in entries if other.name == entry.name and other is not entry])
        game = _checked(entry.load(), entry)
        versions = (*_earlier_versions(game), game)
        if not found.is_own:  # the tests check those, which keeps each start quick
            from projections.package_checks import check_package

            check_package(versions)
        _attach_model(versions)
        return found._replace(versions=versions)
    except Unusable as error:
        return found._replace(failure=str(error))
    except (Exception, SystemExit) as error:
        return found._replace(failure=f"Loading {entry.value} raised {type(error).__name__}: {error}")


def name_problem(name: str) -> str | None:
    rule = "A game's name is a small letter and up to 31 more small letters, digits, `-` or `_`."
    return None if _NAME.fullmatch(name) else rule


def _check_name(game: InstalledGame, rivals: list[str]) -> None:
    """Of two outside packages with one name neither is used, as either could misjudge the other's stored games."""
    if problem := name_problem(game.name):
        raise Unusable(problem)
    if rivals and not game.is_own:
        raise Unusable(f"The name {game.name} is also taken by the package {rivals[0]}.")


def _checked(game: Any, entry: EntryPoint) -> "type[Rules[Any]]":
    from domain.match.rules import Rules

    if not (inspect.isclass(game) and issubclass(game, Rules)):
        raise Unusable(f"{entry.value} is not a subclass of tablelog.game.Rules.")
    if missing := [*(name for name in _REQUIRED if not hasattr(game, name)), *sorted(game.__abstractmethods__)]:
        raise Unusable(f"{entry.value} lacks {', '.join(missing)}.")
    if game.name != entry.name:
        raise Unusable(f"The entry point is named {entry.name}, but the `name` of {entry.value} is {game.name}.")
    return game


def _earlier_versions(game: "type[Rules[Any]]") -> list["type[Rules[Any]]"]:
    """The subclasses with a lower `version`, in the modules `version1`, `version2`… of the game's package."""
    package = _python_package(game)
    modules = iter_modules(sys.modules[package].__path__) if package else ()
    earlier = {
        each.version: each
        for module in modules
        if re.fullmatch(r"version\d+", module.name)
        for each in vars(import_module(f"{package}.{module.name}")).values()
        if inspect.isclass(each) and issubclass(each, game) and each.version < game.version
    }
    return [earlier[version] for version in sorted(earlier)]
