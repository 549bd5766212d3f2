"""Bridge as each release shipped it, since 0.3.0: an installed package that imports `tablelog.game` alone."""

import shutil
import tempfile
from pathlib import Path

from tests.support.packages import install
from tests.support.server import ROOT


def archive_of(version):
    return Path(__file__).with_name(f"bridge-{version}.zip")


def freeze(version):
    assert not archive_of(version).exists(), f"{version} is frozen already."
    with tempfile.TemporaryDirectory() as site:
        install(ROOT / "docs/examples/bridge", Path(site))
        shutil.make_archive(archive_of(version).with_suffix(""), "zip", site)


def unpacked(version, site):
    """The folder to give as `site=`."""
    shutil.unpack_archive(archive_of(version), site)
    return site
