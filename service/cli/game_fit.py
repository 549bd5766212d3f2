"""`tablelog games fit`."""

import sys
from pathlib import Path

import click
import msgspec

from domain.opening import game_named
from domain.refusal import Refusal
from projections.packages import MODEL_FILE, game_folder
from projections.training.fit import Miss, accuracy, fit_model
from projections.training.games import CannotFit, Game, Played, plan_of, simulate


@click.command()
@click.argument("name")
@click.option("--games", type=click.IntRange(10, 100_000), help="How many to simulate. [default: the plan's, or 1000]")
@click.option("--seed", default=1, show_default=True)
@click.option(
    "--out",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help=f"The file to write. [default: {MODEL_FILE} in the game's package]",
)
def fit(name: str, games: int | None, seed: int, out: Path | None) -> None:
    """Fit the model behind a game's reviews on simulated games, and score it on others."""
    try:
        game = game_named(name)
        plan, path = plan_of(game), out or _own_file(game)
        if not path.parent.is_dir():
            raise CannotFit(f"--out: there is no folder {path.parent}.")
        games = games or plan.games
        played = _simulate(game, "fit", seed, games)
        held_out = _simulate(game, "test", seed, max(5, round(games * plan.test_games / plan.games)))
        model = fit_model(game, played, seed)
        scores = list(accuracy(game, model, played, held_out))
        path.write_bytes(msgspec.json.format(msgspec.json.encode(model)) + b"\n")
    except (Refusal, CannotFit, OSError) as error:
        raise click.ClickException(str(error)) from None
    click.echo(f"{game.title}: fitted on {len(played):,} simulated games. Brier scores on others, lower being better:")
    click.echo(f"  {'':14} {'Games':>6}  {'Model':>6}  {'Standings':>9}  {'Gain':15}  {'Worst decile':22}  Worst band")
    for each in scores:
        click.echo(
            f"  {each.group:14} {each.games:6,}  {each.model:.4f}  {each.baseline:9.4f}  "
            f"{each.baseline - each.model:+.4f} ±{each.margin:.4f}  {_miss(each.worst_decile):22}  "
            f"{_miss(each.worst_band)}"
        )
    if game.evaluator_type is None:
        click.echo("The game has no `evaluator_type`, so this model reads the standings alone and judges no move.")
    click.echo(f"Wrote {path}. Ship it as {MODEL_FILE} in the game's package; a server reads it when it starts.")


def _own_file(game: Game) -> Path:
    folder = game_folder(game)
    if not isinstance(folder, Path):
        raise CannotFit(f"{game.title} is not in a package's folder, so there is no place for its {MODEL_FILE}.")
    return folder / MODEL_FILE


def _simulate(game: Game, purpose: str, seed: int, count: int) -> list[Played]:
    label = f"Simulating games to {purpose} on"
    with click.progressbar(range(count), label=label, file=sys.stderr, hidden=not sys.stderr.isatty()) as numbers:
        played = [each for number in numbers if (each := simulate(game, purpose, seed, number))]
    if not played:
        raise CannotFit(f"None of {count:,} simulated games finished with a position to learn from. Try more --games.")
    return played


def _miss(miss: Miss) -> str:
    return f"{100 * miss.gap:+.1f} ±{100 * miss.margin:.1f} at {miss.at:.0%}"
