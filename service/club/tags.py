"""Tags as people type them. The API keeps a tag as it is sent, and the console tidies it and finds near misses."""

import re
from collections.abc import Mapping, Sequence

from msgspec import Struct

from domain.names import clean_name
from service.club.recent import recent_tags
from service.store.database import Database

GAMES_SEARCHED = 5_000  # the app's latest
MAX_NEAR_MISSES = 5


class NearMiss(Struct):
    tag: str
    meant: str
    games: list[str]

    @property
    def mended(self) -> list[str]:
        """A tag such as `#night-3 #round-2` was meant as two."""
        parts, meant = tidy_tags(self.tag.replace("#", ",")), _letters(self.meant)
        return [self.meant, *(part for part in parts if _letters(part) != meant)]


def _letters(tag: str) -> str:
    return re.sub(r"[\W_]+", "", tag.lower())


def tidy_tags(text: str, known: Sequence[str] = ()) -> list[str]:
    """Commas and a leading # part tags. Each is in lower case, unless only another spelling of it is `known`."""
    tags = (clean_name(part).lower() for part in re.split(r",|(?<!\w)#", text))
    spelt = {tag.lower(): tag for tag in reversed(known)} | {tag: tag for tag in known if tag == tag.lower()}
    return list(dict.fromkeys(spelt.get(tag, tag) for tag in tags if tag))


async def with_tidy_tags(database: Database, app: str, form: Mapping[str, str]) -> dict[str, str]:
    """The form, with commas between the tags in its field `tags`."""
    tags = tidy_tags(form["tags"], await recent_tags(database, app)) if "tags" in form else []
    return {name: text for name, text in {**form, "tags": ",".join(tags)}.items() if text}


async def near_misses(database: Database, app: str, any_of: Sequence[str], all_of: Sequence[str]) -> list[NearMiss]:
    """On games that lack a wanted tag: those that are it but for case, spaces or signs, or hold it beside others."""
    if not any_of and not all_of:
        return []
    wanted = {"app": app, "any_of": list(any_of), "all_of": list(all_of)}
    found = await database.rows("standings/near_tags", wanted | {"games": GAMES_SEARCHED, "limit": MAX_NEAR_MISSES})
    return [NearMiss(tag, meant, games.split(",")) for tag, meant, games in found]


async def mend(database: Database, miss: NearMiss) -> None:
    await database.rows("standings/replace_tag", {"games": miss.games, "tag": miss.tag, "tags": miss.mended})
