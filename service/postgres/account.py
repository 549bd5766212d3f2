"""The operating-system user that Postgres runs as. Postgres refuses to run as root."""

import os
import pwd
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from service.postgres.errors import PostgresUnavailable

STAND_INS_FOR_ROOT = ("tablelog", "postgres", "nobody")


@dataclass(frozen=True)
class Account:
    name: str
    uid: int
    gid: int

    @property
    def is_ours(self) -> bool:
        return self.uid == os.geteuid()

    def spawn(
        self, command: Sequence[str | Path], output: int | IO[bytes], keep: Sequence[int] = (), **env: str
    ) -> subprocess.Popen[bytes]:
        """Start a program in a session of its own, out of reach of the terminal's Ctrl-C."""
        # PGPORT, PGDATA and the like are meant for some other server, and our secrets for none.
        inherited = {name: os.environ[name] for name in ("PATH", "LD_LIBRARY_PATH") if name in os.environ}
        return subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            cwd="/",
            env={**inherited, "LC_ALL": "C", "TZ": "UTC", **env},
            pass_fds=keep,
            start_new_session=True,
            user=None if self.is_ours else self.uid,
            group=None if self.is_ours else self.gid,
            extra_groups=None if self.is_ours else [],
        )

    def take(self, folder: Path) -> None:
        """Become the owner of a folder and all in it; the folder last, so that a cut-off run is redone."""
        if folder.stat().st_uid == self.uid or self.is_ours:
            return
        for path in [*folder.rglob("*"), folder]:
            os.chown(path, self.uid, self.gid, follow_symlinks=False)


def current_account() -> Account:
    return Account("this user", os.geteuid(), os.getegid())


def account_for(cluster: Path) -> Account:
    """Ourselves; or for root the cluster's owner, failing that the first stand-in that exists."""
    if os.geteuid() != 0:
        return current_account()
    if cluster.exists() and (found := cluster.stat()).st_uid != 0:
        return Account(f"user {found.st_uid}", found.st_uid, found.st_gid)
    for name in STAND_INS_FOR_ROOT:
        try:
            entry = pwd.getpwnam(name)
        except KeyError:
            continue
        if entry.pw_uid != 0:
            return Account(f"user {name}", entry.pw_uid, entry.pw_gid)
    raise PostgresUnavailable(
        "Postgres does not run as root, and this machine has none of the users "
        f"{', '.join(STAND_INS_FOR_ROOT)}. Add one with `useradd --system tablelog`."
    )
