"""Where Postgres's programs come from: a setting, the machine, or conda-forge."""

import glob
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import platformdirs

from service.postgres.account import Account, current_account
from service.postgres.errors import PostgresUnavailable, last_lines
from service.postgres.locks import exclusive

OLDEST_MAJOR = 15
INSTALLED_MAJOR = 18
BIN_SETTING = "TABLELOG_POSTGRES_BIN"
CACHE_SETTING = "TABLELOG_POSTGRES_CACHE"
FORCE_INSTALL = "conda-forge"
INSTALL_TIMEOUT_S = 900
PROBE_TIMEOUT_S = 30
# Most packagers keep the server's programs off PATH.
USUAL_FOLDERS = (
    "/usr/lib/postgresql/*/bin",
    "/usr/pgsql-*/bin",
    "/usr/libexec/postgresql*",
    "/opt/homebrew/opt/postgresql*/bin",
    "/usr/local/opt/postgresql*/bin",
    "/usr/local/pgsql/bin",
    "/Applications/Postgres.app/Contents/Versions/*/bin",
)


def find_program(name: str, *, at_least: int = OLDEST_MAJOR) -> Path:
    """A program such as pg_dump, of major version `at_least` or the nearest above, installed if need be.

    The nearest, so that an archive is written in a format that the server's own programs can read, where it can be.
    """
    wanted = range(at_least, 1000)
    return _choose([name], wanted, min, at_least, current_account()) / name


def find_server(account: Account, major: int | None) -> Path:
    """The folder of `postgres` and `initdb`: of an existing cluster's major version, or else the newest."""
    wanted = range(major, major + 1) if major else range(OLDEST_MAJOR, 1000)
    return _choose(["postgres", "initdb"], wanted, max, major or INSTALLED_MAJOR, account)


def cache_dir() -> Path:
    if setting := os.environ.get(CACHE_SETTING):
        return Path(setting).expanduser().resolve()
    # Root's home is closed to the user that Postgres runs as.
    return Path("/var/cache/tablelog") if os.geteuid() == 0 else platformdirs.user_cache_path("tablelog")


def _choose(
    names: Sequence[str],
    wanted: range,
    best: Callable[[Iterable[int]], int],
    major_to_install: int,
    account: Account,
) -> Path:
    setting = os.environ.get(BIN_SETTING, "")
    if setting and setting != FORCE_INSTALL:
        folder = Path(setting).expanduser().resolve()
        try:
            major = _major_of(folder, names, account)
        except PostgresUnavailable as error:
            raise PostgresUnavailable(f"{BIN_SETTING} names {folder}, but {error}") from None
        if major not in wanted:
            need = f"{wanted.start}" if len(wanted) == 1 else f"{wanted.start} or newer"
            raise PostgresUnavailable(f"{BIN_SETTING} names Postgres {major}, but this needs version {need}.")
        return folder
    on_machine = [] if setting else _machine_folders(names[0])
    for folders in (on_machine, sorted(cache_dir().glob("postgresql-*/bin"))):
        usable = _by_major(folders, names, account)
        if majors := [major for major in usable if major in wanted]:
            return usable[best(majors)]
    folder = _install(major_to_install)
    try:
        _major_of(folder, names, account)
    except PostgresUnavailable as error:
        raise PostgresUnavailable(
            f"Postgres is installed in {folder}, but {error} Set {CACHE_SETTING} to a folder that all "
            "users can enter and run programs from."
        ) from None
    return folder


def _machine_folders(name: str) -> list[Path]:
    on_path = [Path(found).resolve().parent] if (found := shutil.which(name)) else []
    return on_path + [Path(folder) for pattern in USUAL_FOLDERS for folder in sorted(glob.glob(pattern))]


def _by_major(folders: Iterable[Path], names: Sequence[str], account: Account) -> dict[int, Path]:
    usable: dict[int, Path] = {}
    for folder in folders:
        try:
            usable.setdefault(_major_of(folder, names, account), folder)
        except PostgresUnavailable:
            continue
    return usable


def _major_of(folder: Path, names: Sequence[str], account: Account) -> int:
    """Ask the program itself, as the user who will run it: that also proves that this user can."""
    for name in names:
        if not os.path.isfile(folder / name):
            raise PostgresUnavailable(f"there is no {name} in it.")
    program = folder / names[0]
    try:
        with account.spawn([program, "--version"], subprocess.PIPE) as process:
            try:
                output, _ = process.communicate(timeout=PROBE_TIMEOUT_S)
            finally:
                process.kill()
    except (OSError, subprocess.TimeoutExpired) as error:
        raise PostgresUnavailable(f"{account.name} cannot run {program.name} there ({error}).") from None
    if not (version := re.search(rb"\(PostgreSQL\) (\d+)", output)):
        raise PostgresUnavailable(f"{program.name} did not report a version ({last_lines(output).strip()}).")
    return int(version[1])


def _install(major: int) -> Path:
    cache = cache_dir()
    prefix = cache / f"postgresql-{major}"
    advice = f"Install Postgres {major} yourself, name its bin folder in {BIN_SETTING}, or give a database URL."
    try:
        _make_public_folder(cache)
        with exclusive(cache / "install.lock", INSTALL_TIMEOUT_S) as lock:
            # Another process may have installed it while we waited.
            if not _by_major([prefix / "bin"], ["postgres"], current_account()):
                print(f"Installing Postgres {major} from conda-forge into {prefix}", file=sys.stderr)
                _download(major, prefix, lock)
    except subprocess.CalledProcessError as error:
        raise PostgresUnavailable(
            f"Could not install Postgres {major} from conda-forge:\n{last_lines(error.stderr)}\n{advice}"
        ) from None
    except (OSError, subprocess.TimeoutExpired) as error:
        raise PostgresUnavailable(f"Could not install Postgres {major} in {cache}: {error}. {advice}") from None
    return prefix / "bin"


def _download(major: int, prefix: Path, lock: int) -> None:
    scratch = prefix.with_name("installing")
    for leftover in (scratch, prefix):
        shutil.rmtree(leftover, ignore_errors=True)
    try:
        subprocess.run(
            [sys.executable, "-P", Path(__file__).with_name("download.py"), str(major), scratch, prefix],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=True,
            timeout=INSTALL_TIMEOUT_S,
            umask=0o022,
            pass_fds=[lock],  # if we are killed, the next installer waits for this one
        )
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _make_public_folder(folder: Path) -> None:
    """Whatever the umask; and folders that already exist are not ours to change."""
    for missing in reversed([path for path in (folder, *folder.parents) if not path.exists()]):
        missing.mkdir(exist_ok=True)
        if os.geteuid() == 0:
            missing.chmod(0o755)
