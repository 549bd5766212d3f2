from importlib import import_module

import click

# Each command's module is imported only when it runs, so that `verify` loads no database driver.
COMMANDS = {
    "serve": "serve",
    "demo": "demo",
    "simulate": "simulate",
    "verify": "verify",
    "backup": "backup",
    "restore": "backup",
    "cards": "cards",
    "rebuild": "rebuild",
    "export": "export",
    "sql": "query",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"service.cli.{COMMANDS[cmd_name]}"), cmd_name)
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="tablelog")
def main() -> None:
    """Record card games move by move, settle disputes, and count."""
