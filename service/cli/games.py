import click

from domain.registry import GAMES
from service.cli.game_check import check
from service.cli.game_fit import fit
from service.cli.new_game import new_game


@click.group()
def games() -> None:
    """List the installed games, and make your own."""


@games.command("list")
def list_games() -> None:
    """Show each game, its rules versions, and the package that it comes from. Exit 1 if one failed to load."""
    rows = [("Game", "Title", "Rules versions", "Package")]
    for game in GAMES.playable.values():
        newest = game.versions[-1]
        versions = ", ".join(map(str, range(1, newest.version + 1)))
        rows.append((game.name, newest.title, versions, f"{game.package} {game.package_version}"))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo("  ".join(map(str.ljust, row, widths)).rstrip())
    failed = [game for game in GAMES.installed if game.failure]
    for game in failed:
        click.echo(f"{game.name}, of {game.package} {game.package_version}, cannot be played. {game.failure}", err=True)
    if failed:
        raise SystemExit(1)


games.add_command(new_game)
games.add_command(check)
games.add_command(fit)
