import tomllib
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

PROJECT = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text())
LISTED = PROJECT["project"]["dependencies"] + PROJECT["project"]["optional-dependencies"]["cluster"]
DIRECT = [Requirement(line) for line in LISTED + PROJECT["dependency-groups"]["dev"] if line != "tablelog[cluster]"]
INDIRECT = [Requirement(line) for line in PROJECT["tool"]["uv"]["constraint-dependencies"]]


def applies(requirement, extra=""):
    return requirement.marker is None or requirement.marker.evaluate({"extra": extra})


def installed_for_the_project():
    """The name of every package that the direct dependencies bring in, by the packages' own metadata."""
    seen, waiting = set(), [requirement for requirement in DIRECT if applies(requirement)]
    while waiting:
        requirement = waiting.pop()
        name = canonicalize_name(requirement.name)
        for extra in {"", *requirement.extras}:
            if (name, extra) not in seen:
                seen.add((name, extra))
                needs = map(Requirement, metadata.requires(name) or [])
                waiting += [need for need in needs if applies(need, extra)]
    return {name for name, _ in seen}


def test_every_installed_package_is_pinned_to_its_version():
    pins = {canonicalize_name(pin.name): str(pin.specifier) for pin in DIRECT + INDIRECT if applies(pin)}
    installed = {name: f"=={metadata.version(name)}" for name in installed_for_the_project()}
    assert len(installed) > len(DIRECT)
    unpinned = [name + version for name, version in installed.items() if pins.get(name) != version]
    assert unpinned == [], "Run `./run pins`."


def test_no_dependency_names_a_host():
    assert [pin for pin in DIRECT + INDIRECT if pin.url] == []
