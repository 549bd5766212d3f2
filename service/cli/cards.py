import sys
from typing import Any, BinaryIO, get_args

import click

from domain.cardsets.base import CardSet
from domain.registry import GAMES
from projections.shipped_sets import shipped_sets, starter_set
from service.access.callers import ADMIN_APP
from service.cardsets import library
from service.cardsets.read import MAX_FILE_BYTES, Naming, read_with_notes
from service.cardsets.shape import SET_TYPES
from service.cardsets.store import CardSets
from service.cardsets.write import Format, cards_of, write_card_set
from service.cli.session import F, database, database_options, plain_errors
from service.store.database import Database, run_with_database


@click.group()
def cards() -> None:
    """Check, add and start card sets."""


def _file_options(command: F) -> F:
    command = click.option("--worksheet", help="The worksheet to read, if a workbook has several.")(command)
    command = click.option("--encoding", help="The file's character set, such as windows-1251.")(command)
    command = click.option("--version", type=int, help="The set's version, instead of the file's.")(command)
    command = click.option("--name", help="The set's name, instead of the file's.")(command)
    command = click.option("--game", help="The set's game, instead of the file's.")(command)
    return click.argument("file", type=click.File("rb"))(command)


def _read(file: BinaryIO, naming: Naming) -> CardSet:
    with plain_errors():
        card_set, notes = read_with_notes(file.read(MAX_FILE_BYTES + 1), naming)
    for note in notes:
        click.echo(note, err=True)
    return card_set


def _summary(card_set: CardSet) -> str:
    info, manual = library.info(card_set), sum(card.manual for card in cards_of(card_set))
    copies = sum(card.copies for card in cards_of(card_set))
    return (
        f"{info.name}@{info.version} for {GAMES[info.game].title}: "
        f"{info.cards} different cards ({manual} manual), whose `copies` add up to {copies}.\nHash: {info.hash}"
    )


@cards.command()
@_file_options
def check(file: BinaryIO, **naming: Any) -> None:
    """Check a JSON, TOML, CSV or workbook file offline. Exits 0, or 1 with the card, the field and the cause."""
    click.echo(f"OK. {_summary(_read(file, Naming(**naming)))}")


@cards.command()
@_file_options
@click.option("--private/--public", default=None, help="Hide the set and its games from apps and analysts, or not.")
@database_options
def add(file: BinaryIO, private: bool | None, **flags: Any) -> None:
    """Store a card set as an admin would, with or without a running server."""
    card_set = _read(file, Naming(**{name: flags.pop(name) for name in Naming.__struct_fields__}))
    with database(writes=True, **flags) as settings:
        private = run_with_database(settings.database_url, lambda store: _add(store, card_set, private))
    click.echo(f"Stored {'privately ' if private else ''}{_summary(card_set)}")


async def _add(store: Database, card_set: CardSet, private: bool | None) -> bool:
    await store.open()
    await CardSets(store).add_starters()  # first, so that nothing else can take their names
    return await library.publish(store, card_set, ADMIN_APP, private=private)


@cards.command()
@click.argument("game", type=click.Choice(list(SET_TYPES), case_sensitive=False))
@click.option("--format", "form", type=click.Choice(get_args(Format)), default="toml", show_default=True)
@click.option("--balanced", is_flag=True, help="Print the better-balanced set instead of the default one.")
def starter(game: str, form: Format, balanced: bool) -> None:
    """Print a game's starter set, to begin your own from."""
    card_set = shipped_sets(GAMES[game])[0] if balanced else starter_set(GAMES[game])
    assert card_set is not None
    if form == "xlsx" and sys.stdout.isatty():
        raise click.UsageError("A workbook cannot be shown here. Send it to a file, with `> mine.xlsx`.")
    click.echo(write_card_set(card_set, form), nl=form == "json")
