"""Installs a game's package into a folder of one test's own, to be given as `site=` to a server or a command."""

import tomllib
from pathlib import Path
from shutil import copytree, ignore_patterns

DARE = Path(__file__).parents[1] / "packages" / "dare"


def install(project, site):
    """Lay out the project's packages and metadata in `site` as `pip install --target` does."""
    declared = tomllib.loads((Path(project) / "pyproject.toml").read_text())["project"]
    for init in (*Path(project).glob("*/__init__.py"), *Path(project).glob("src/*/__init__.py")):
        copytree(init.parent, site / init.parent.name, ignore=ignore_patterns("__pycache__"))
    return register(site, declared["name"], declared["entry-points"]["tablelog.games"], declared["version"])


def register(site, package, games, version="1.0"):
    """Write the metadata of a package whose entry points are `games`."""
    info = site / f"{package.replace('-', '_')}-{version}.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: {version}\n")
    lines = (f"{name} = {value}\n" for name, value in games.items())
    (info / "entry_points.txt").write_text("[tablelog.games]\n" + "".join(lines))
    return site
