import tomllib
from importlib.metadata import version

from tests.support.server import ROOT


def this_version():
    """The version to freeze under. The server reports the installed one, so the two must agree."""
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert version("tablelog") == declared, (
        f"{version('tablelog')} is installed, not {declared}: run `./run --version`."
    )
    return declared
