"""Which of an app's players a typed name means."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from domain.names import clean_name, plain_name
from domain.record.format import MAX_NAME_LENGTH
from domain.refusal import Refusal
from service.problems import Problem, bad_field
from service.store.reader import RowSource

MAX_CHOICES = 20
_WITH_ID = re.compile(r"(?P<name>[^\[]*)\[(?P<id>.+)\]", re.DOTALL)


class Known(NamedTuple):
    id: str
    name: str
    person: str  # the same for players who have been merged

    @property
    def spelled_out(self) -> str:
        """What to type for this player, and for no namesake."""
        return f"{self.name.replace('[', '(')} [{self.id}]"


class KnownPlayers:
    """Those whom some typed names may mean. A new name is remembered, so `Bo` and `bo` in one file are one player.

    A name that fits several players means the one whose id is in `which`.
    """

    def __init__(self, found: Iterable[Known], which: Collection[str] = ()) -> None:
        self._which = which
        self._by_id: dict[str, Known] = {}
        self._by_name: defaultdict[str, dict[str, Known]] = defaultdict(dict)
        for player in found:
            self._add(player)
        self._stored = set(self._by_id)

    def is_stored(self, player_id: str | None) -> bool:
        return player_id in self._stored

    def _add(self, player: Known) -> Known:
        self._by_id[player.id] = player
        self._by_name[plain_name(player.name)].setdefault(player.person, player)
        return player

    def choices(self, typed: str) -> list[Known]:
        """None for a new player, and several if it must be asked which."""
        name = clean_name(typed)
        if (with_id := _WITH_ID.fullmatch(typed.strip())) and with_id["id"] in self._by_id:
            return [self._by_id[with_id["id"]]]
        named = dict(self._by_name.get(plain_name(name), {}))
        if by_id := self._by_id.get(typed) or self._by_id.get(name):
            named[by_id.person] = by_id  # so that taking a merge back sorts their games out again
        return [each for each in named.values() if each.id in self._which] or list(named.values())

    def meant_by(self, typed: str, field: str = "players") -> Known:
        choices, name = self.choices(typed), clean_name(typed)
        if not choices and not 0 < len(name) <= MAX_NAME_LENGTH:
            raise bad_field(field, f"a name must have 1 to {MAX_NAME_LENGTH} characters")
        return only_one(typed, choices) if choices else self._add(Known(name, name, f"new {name}"))

    def with_id(self, player_id: str, name: str) -> Known:
        known = self._by_id.get(player_id)
        return Known(player_id, name, known.person if known else f"new {player_id}")


def only_one(typed: str, choices: Sequence[Known]) -> Known:
    if len(choices) == 1:
        return choices[0]
    name, listed = clean_name(typed), choices[:MAX_CHOICES]
    detail = f"Several players are called {name!r}. Write {' or '.join(repr(each.spelled_out) for each in listed)}."
    players = [{"id": each.id, "name": each.name} for each in listed]
    raise Problem(422, "ambiguous_player", detail, name=name, players=players)


def without_id(typed: str) -> str:
    """`Sam` for `Sam [u-17]`."""
    found = _WITH_ID.fullmatch(typed.strip())
    return found["name"].strip() if found and found["name"] else typed


async def names_of(database: RowSource, app: str, ids: Iterable[str]) -> dict[str, str]:
    return {row[0]: row[1] for row in await database.rows("players/names", {"app": app, "ids": list(ids)})}


async def known_players(
    database: RowSource, app: str, typed: Iterable[str], ids: Iterable[str] = (), which: Collection[str] = ()
) -> KnownPlayers:
    names = list(set(typed))
    spelled_out = [found["id"] for name in names if (found := _WITH_ID.fullmatch(name.strip()))]
    wanted = {"app": app, "names": names, "ids": [*ids, *names, *map(clean_name, names), *spelled_out]}
    return KnownPlayers(map(Known._make, await database.rows("players/named", wanted)), which)


def check_each_once(table: Sequence[Known]) -> None:
    people = [player.person for player in table]
    for seat, player in enumerate(table):
        if (first := people.index(player.person)) < seat:
            other = table[first]
            if other.id == player.id:
                why = f"{player.name} is at this table twice. Tell namesakes apart, for example by an initial."
            else:
                why = f"{other.name} and {player.name} were merged into one player, who cannot have two seats."
            raise Refusal("duplicate_player", why)
