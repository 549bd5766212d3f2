from importlib import import_module

import click

# Each command's module is imported only when it runs, so that `verify` loads no database driver.
COMMANDS = {
    "serve": "serve",
    "demo": "demo",
    "simulate": "simulate",
    "experiment": "experiment",
    "worth": "worth",
    "tune": "tune",
    "verify": "verify",
    "review": "review",
    "backup": "backup",
    "restore": "backup",
    "migrate": "migrate",
    "cards": "cards",
    "games": "games",
    "import": "importing",
    "rebuild": "rebuild",
    "export": "export",
    "sql": "query",
}
_UNIX_ONLY = ("fcntl", "pwd", "resource", "uvloop")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        try:
            module = import_module(f"service.cli.{COMMANDS[cmd_name]}")
        except ModuleNotFoundError as error:
            if error.name not in _UNIX_ONLY:
                raise
            return _unavailable(cmd_name)
        return next(each for each in vars(module).values() if isinstance(each, click.Command) and each.name == cmd_name)


def _unavailable(name: str) -> click.Command:
    @click.command(name, help="Needs Linux or macOS.", context_settings={"ignore_unknown_options": True})
    @click.argument("arguments", nargs=-1)
    def refuse(arguments: tuple[str, ...]) -> None:
        raise click.ClickException(f"`tablelog {name}` needs Linux or macOS. On Windows, use WSL or Docker.")

    return refuse


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="tablelog")
def main() -> None:
    """Record card games move by move, settle disputes, and count."""
