"""From a request for a game to its setup, and from a setup to its rules."""

import re
from collections.abc import Sequence
from typing import Any

from domain.cardsets.base import CardSet
from domain.match.bots import BOTS
from domain.match.commands import TITLE_NAME, Dealing, PackagePin, Setup, TitlePin
from domain.match.rules import Rules, read_options
from domain.match.winning import Sides, WinRule
from domain.message import field_message, message
from domain.refusal import Refusal
from domain.registry import GAMES, versions_of
from domain.titles import NoRules

NOT_INSTALLED = "game_not_installed"
_FAILED = "could not be loaded. `tablelog games list` says why"


def game_named(name: str) -> type[Rules[Any]]:
    game = GAMES.get(name)
    if game is None:
        if failed := next((each for each in GAMES.installed if each.name == name), None):
            raise _not_installed(name, failed.package, _FAILED)
        why = field_message("game", "it must be one of {choices}, not {given!r}", choices=list(GAMES), given=name[:40])
        raise Refusal("unknown_game", why)
    return game


def installed_game(name: str) -> type[Rules[Any]]:
    """The game of something that is stored, and names no package."""
    if name not in GAMES and not any(each.name == name for each in GAMES.installed):
        raise Refusal(NOT_INSTALLED, "No installed package has the game {game!r}.", game=name[:40])
    return game_named(name)


def stored_game(setup: Setup) -> type[Rules[Any]]:
    """The game that was created so. Only the package that judged its moves may judge more."""
    if setup.title or setup.bye:
        return NoRules
    found, pin = GAMES.playable.get(setup.game), setup.package
    if pin is None:
        return installed_game(setup.game)
    if found is None or not found.is_from(pin.name):
        failed = any(each.name == setup.game and each.is_from(pin.name) for each in GAMES.installed)
        cause = _FAILED if failed else "is not installed"
        raise _not_installed(setup.game, pin.name, cause)
    if setup.rules_version > found.versions[-1].version:
        raise _not_installed(setup.game, pin.name, f"is installed in an older version than {pin.version}")
    return found.versions[-1]


def _not_installed(game: str, package: str, cause: str) -> Refusal:
    said = "The game {game} needs the package {package}, which {cause}."
    return Refusal(NOT_INSTALLED, said, game=game, package=package, cause=message(cause))


def _package_of(game: type[Rules[Any]]) -> PackagePin | None:
    found = GAMES.playable.get(game.name)
    return PackagePin(found.package, found.package_version) if found and not found.is_own else None


def at_version(game: type[Rules[Any]], version: int) -> type[Rules[Any]]:
    """A version with no class of its own is played by the next one that has, which reads `setup.rules_version`."""
    if not 1 <= version <= game.version:
        advice = "Upgrade tablelog for a later one." if version > game.version else "Versions count from 1."
        raise Refusal(
            "unknown_rules_version",
            f"`rules_version`: the newest rules of {game.title} are version {game.version}, not {version}. {advice}",
        )
    return next(each for each in versions_of(game) if each.version >= version)


def is_own_bot(name: str) -> bool:
    """Whether it is the name, `module:function`, that a simulated game records for an analyst's own bot."""
    return len(name) <= 64 and re.fullmatch(r"\w[\w.-]*:\w+", name) is not None


def new_setup(
    game: type[Rules[Any]],
    *,
    game_id: str,
    seats: int,
    dealing: Dealing,
    options: dict[str, Any],
    commitment: str,
    card_set: CardSet | None = None,
    bots: Sequence[str | None] = (),
    rules_version: int | None = None,
    turn_s: int | None = None,
    sides: Sequence[Sequence[int]] = (),
) -> Setup:
    rules_version = game.version if rules_version is None else rules_version
    game = at_version(game, rules_version)
    if not game.min_seats <= seats <= game.max_seats:
        why = "{game} takes {min} to {max} players, not {count}."
        raise Refusal("invalid_player_count", why, game=game.title, min=game.min_seats, max=game.max_seats, count=seats)
    if not isinstance(card_set, game.card_set_type or type(None)):
        wanted = f"a card set made for {game.title}" if game.card_set_type else "no card set"
        raise Refusal("invalid_card_set", f"{game.title} takes {wanted}.")
    if any(bots) and (len(bots) != seats or not all(bot is None or bot in BOTS or is_own_bot(bot) for bot in bots)):
        raise Refusal("unknown_bot", f"A seat's bot is one of {', '.join(BOTS)}.")
    return Setup(
        id=game_id,
        game=game.name,
        rules_version=rules_version,
        seats=seats,
        dealing=dealing,
        options=read_options(game, options, seats, card_set),
        commitment=commitment,
        card_set=card_set.pin() if card_set else None,
        bots=tuple(bots) if any(bots) else (),
        turn_s=turn_s,
        package=_package_of(game),
        sides=_checked_sides(sides, game.win_rule_at(seats), game.title),
    )


def setup_without_rules(
    name: str,
    title: TitlePin | None,
    *,
    game_id: str,
    seats: int,
    commitment: str,
    sides: Sequence[Sequence[int]] = (),
    bye: bool = False,
) -> Setup:
    """For the result of a title, or a bye in any game."""
    if title is None:
        game_named(name)
    elif not re.fullmatch(TITLE_NAME, name):
        raise Refusal("unknown_game", field_message("game", "it is not the name of a title"))
    if bye and seats != 1:
        raise Refusal("invalid_player_count", "A bye has one player, not {count}.", count=seats)
    if not NoRules.min_seats <= seats <= NoRules.max_seats:
        why = "A title takes {min} to {max} players, not {count}."
        raise Refusal("invalid_player_count", why, min=NoRules.min_seats, max=NoRules.max_seats, count=seats)
    checked = _checked_sides(sides, WinRule(seats, title.wins if title else "high"), title.title if title else name)
    return Setup(game_id, name, NoRules.version, seats, "table", {}, commitment, title=title, sides=checked, bye=bye)


def _checked_sides(sides: Sequence[Sequence[int]], rule: WinRule, title: str) -> Sides:
    """In order, without the seats that play alone. Empty if they say no more than the game's own rule."""
    try:
        given = WinRule(rule.seats, rule.wins, tuple(map(tuple, sides))).sides
    except ValueError:
        cause = "it must name seats from 0 to {last}, each at most once"
        raise Refusal("invalid_result", field_message("sides", cause, last=rule.seats - 1)) from None
    if not sides or given == rule.sides or (rule.wins == "together" and len(given) == 1):
        return ()
    if rule.wins == "together" or rule.partnerships:
        raise Refusal("invalid_result", "{game} has sides of its own, so leave `sides` out.", game=title)
    if len(given) == 1:
        raise Refusal("invalid_result", "{game} is not won together, so it needs at least two sides.", game=title)
    return tuple(side for side in given if len(side) > 1)


def rules_for(setup: Setup, card_set: CardSet | None) -> Rules[Any]:
    return at_version(stored_game(setup), setup.rules_version)(setup, card_set)
