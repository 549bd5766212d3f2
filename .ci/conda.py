"""Installs a conda-forge package for ./run: conda.py SPEC PREFIX. PREFIX appears only once it is whole."""

import asyncio
import os
import sys
import tempfile
from pathlib import Path

import rattler


async def install(spec: str, prefix: Path) -> None:
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=prefix.parent) as folder:
        scratch = Path(folder)
        records = await rattler.solve(
            ["conda-forge"],
            [spec],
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
    asyncio.run(install(sys.argv[1], Path(sys.argv[2])))
    os._exit(0)  # rattler's threads can abort an interpreter that is shutting down
