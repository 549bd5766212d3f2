from pathlib import Path
from typing import Any

import click

from service.cli.session import confirm_writes, database, database_options, plain_errors, show_progress
from service.settings import load_settings
from service.store.backups import back_up, check_archive, restore_into


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
@database_options
def backup(file: Path, force: bool, **flags: Any) -> None:
    """Write the whole database to FILE, with or without a running server.

    FILE holds players' names and the seeds of games in play: keep it private.
    """
    with plain_errors():
        if file.exists() and not (force and file.is_file()):
            raise click.ClickException(f"{file} exists. Choose another name, or add --force to replace a file.")
        if not file.parent.is_dir():
            raise click.ClickException(f"There is no folder {file.parent}.")
        wanted = load_settings(**flags)
        if not wanted.database_url and not (wanted.data_path / "postgres").exists():
            raise click.ClickException(f"There is nothing to back up: {wanted.data_dir} holds no database.")
    # Not migrated, so that a new version can take the backup that precedes its own upgrade.
    with database(schema="any", **flags) as settings:
        back_up(settings.database_url, file)
        click.echo(f"Backed up to {file} ({file.stat().st_size:,} bytes).")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@database_options
def restore(file: Path, **flags: Any) -> None:
    """Load a backup into an empty database or a new data folder. Its keys and tokens work as before."""
    with plain_errors():
        check_archive(file)
    show_progress()
    with database(schema="any", **flags) as settings:
        games, events = restore_into(settings.database_url, file)
        confirm_writes(settings)
        click.echo(f"Restored {games:,} games and {events:,} events.")
