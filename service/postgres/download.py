"""A script that installs conda-forge's Postgres: download.py MAJOR SCRATCH PREFIX.

It has a process of its own, so that it can have its own umask and event loop, and the server never
carries the package manager's threads and memory.
"""

import asyncio
import os
import sys
from pathlib import Path

import rattler


async def download(major: int, scratch: Path, prefix: Path) -> None:
    mirror = os.environ.get("CONDA_CHANNEL_ALIAS")
    records = await rattler.solve(
        [f"{mirror.rstrip('/')}/conda-forge" if mirror else "conda-forge"],
        [f"postgresql {major}.*"],
        gateway=rattler.Gateway(cache_dir=scratch / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(
        records,
        scratch / "prefix",
        alternative_target_prefix=prefix,
        cache_dir=scratch / "packages",
        execute_link_scripts=False,
        show_progress=False,
    )
    (scratch / "prefix").rename(prefix)


if __name__ == "__main__":
    sys.tracebacklimit = 0
    asyncio.run(download(int(sys.argv[1]), Path(sys.argv[2]), Path(sys.argv[3])))
    os._exit(0)  # rattler's threads can abort an interpreter that is shutting down
