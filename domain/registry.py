"""The games that this process can play. Finding them is I/O, so `projections/packages.py` hands them in."""

import re
from collections import UserDict
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from domain.match.rules import Rules


class InstalledGame(NamedTuple):
    """One entry point of the group `tablelog.games`."""

    name: str
    package: str  # the distribution, as `pip` names it
    package_version: str
    versions: Sequence["type[Rules[Any]]"] = ()  # oldest first: stored games go on under the rules that they began with
    failure: str | None = None  # why it cannot be played, in which case it has no versions

    @property
    def is_own(self) -> bool:
        return self.package == "tablelog"

    @property
    def failure_in_full(self) -> str:
        return f"{self.name}, of {self.package} {self.package_version}, cannot be played. {self.failure}"

    def is_from(self, package: str) -> bool:
        """Package names are compared as `pip` compares them."""
        return re.sub(r"[-_.]+", "-", package).lower() == re.sub(r"[-_.]+", "-", self.package).lower()


class Registry(UserDict[str, "type[Rules[Any]]"]):
    """Each playable game at its newest version, by name.

    It is filled at its first use, so a game's package can import tablelog before tablelog imports the package.
    """

    find: Callable[[], Sequence[InstalledGame]] | None = None

    def __init__(self) -> None:
        pass

    @cached_property
    def installed(self) -> Sequence[InstalledGame]:
        if self.find is None:
            raise RuntimeError("No games have been looked for: `import tablelog` first.")
        return self.find()

    @cached_property
    def playable(self) -> dict[str, InstalledGame]:
        return {game.name: game for game in self.installed if game.versions}

    @cached_property
    def data(self) -> dict[str, "type[Rules[Any]]"]:  # type: ignore[override]
        return {name: game.versions[-1] for name, game in self.playable.items()}


GAMES = Registry()


def versions_of(game: "type[Rules[Any]]") -> list["type[Rules[Any]]"]:
    """The classes of a game's rules, from its oldest version up to this one."""
    known = GAMES.playable[game.name].versions if game.name in GAMES.playable else ()
    return [*(each for each in known if each.version < game.version), game]
