"""Whom a sheet's bare names mean."""

from collections.abc import Collection

from msgspec.structs import replace

from domain.names import clean_name
from service.games.commands.creation import NewGame, NewPlayer, keeping_ids, untidy_names
from service.games.queries.known_players import KnownPlayers, known_players, only_one
from service.sheets.sheet import Report
from service.store.reader import RowSource


async def with_known_players(
    database: RowSource, app: str, game: NewGame, which: Collection[str], report: Report
) -> NewGame:
    if untidy := untidy_names(game):
        stored = await database.rows("games/stored_ids", {"app": app, "ids": untidy})
        game = keeping_ids(game, [each for (each,) in stored])
    known = await known_players(database, app, [each for each in game.players if isinstance(each, str)], which=which)
    players = [_meant_by(each, known, report) if isinstance(each, str) else each for each in game.players]
    return replace(game, players=players)


def _meant_by(typed: str, known: KnownPlayers, report: Report) -> str | NewPlayer:
    """0.1.0 took a bare name for an id, so a name that is an id still means that player, whoever else has it."""
    choices, name = known.choices(typed), clean_name(typed)
    if not choices:
        return typed
    player = next((each for each in choices if each.id == name), None) or only_one(typed, choices)
    if others := [repr(each.spelled_out) for each in choices if each is not player]:
        report.notes.append(
            f"{name!r} was read as the player with that id. For a namesake, write {' or '.join(others)}."
        )
    return NewPlayer(player.id, name if player.id == name else player.name)
