"""`tablelog games new`: a package with a small working game, for an author to change."""

import re
import shlex
import shutil
from importlib.resources import files
from pathlib import Path

import click

from domain.registry import GAMES
from projections.packages import name_problem
from service.cli import game_template


@click.command("new")
@click.argument("name")
@click.option(
    "--dir",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="A new or empty folder, to hold pyproject.toml.  [default: tablelog-NAME]",
)
def new_game(name: str, folder: Path | None) -> None:
    """Write an installable package with a small working game that hides cards."""
    _check_name(name)
    folder = folder or Path(f"tablelog-{name}")
    package = f"tablelog_{_module_name(name)}"
    try:
        if folder.is_dir() and any(folder.iterdir()):
            raise click.BadParameter(f"{folder} is not empty. Name a new or empty folder.", param_hint="--dir")
        _write(folder, package, name)
    except OSError as error:
        raise click.ClickException(f"Could not write to {folder}: {error.strerror}.") from None
    click.echo(f"Wrote the game to {folder / package / 'game.py'}. Install it where tablelog is, and check it:")
    click.echo(f"  pip install -e {shlex.quote(str(folder.absolute()))}\n  tablelog games check {name}")


def _module_name(name: str) -> str:
    return re.sub(r"[-_]+", "_", name)


def _check_name(name: str) -> None:
    if problem := name_problem(name):
        raise click.BadParameter(f"{name[:40]!r} cannot be used. {problem}", param_hint="NAME")
    if not name[-1].isalnum():
        raise click.BadParameter("A package's name must end in a letter or a digit.", param_hint="NAME")
    for game in GAMES.installed:
        if _module_name(game.name) == _module_name(name):  # pip takes `a-b` and `a_b` for one package
            raise click.BadParameter(f"{game.name} is taken, by the package {game.package}.", param_hint="NAME")


def _write(folder: Path, package: str, name: str) -> None:
    """All of the files, or none."""
    words = _module_name(name).split("_")
    names = {
        "my-game": name,
        "my_game": _module_name(name),
        "My game": " ".join(words).capitalize(),
        "MyGame": "".join(map(str.capitalize, words)) + "Game",
    }
    sources = {
        f"{package}/game.py": "game.py",
        f"{package}/rules.md": "rules.md",
        "pyproject.toml": "pyproject.toml.in",
    }
    (folder / package).mkdir(parents=True)
    try:
        (folder / package / "__init__.py").touch()
        for path, source in sources.items():
            text = (files(game_template) / source).read_text(encoding="utf-8")
            (folder / path).write_text(re.sub("|".join(names), lambda found: names[found[0]], text), encoding="utf-8")
    except OSError:
        shutil.rmtree(folder / package)
        (folder / "pyproject.toml").unlink(missing_ok=True)
        raise
