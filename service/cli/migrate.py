from typing import Any

import click

from projections import sql
from service.cli.session import confirm_writes, database, database_options, show_progress
from service.store import migrate as schema


@click.command()
@database_options
def migrate(**flags: Any) -> None:
    """Upgrade the database for this release. Earlier releases cannot start on it afterwards, so back it up first."""
    show_progress()
    with database(schema="any", **flags) as settings:
        applied = schema.migrate(settings.database_url)
        confirm_writes(settings)
    click.echo(f"The database is {'now' if applied else 'already'} at migration {max(sql.migrations())}.")
