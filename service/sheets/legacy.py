"""Reading a sheet as 0.1.0 did, to find the game that it stored. Only a key that imported under 0.1.0 needs this.

0.1.0 guessed where a sheet is now refused, and skipped labels that now count. It made the id from the players as they
were typed and the moves, with no date.
"""

from uuid import uuid4

from msgspec.structs import replace

from domain.cardsets.base import CardSet
from domain.strict_json import Malformed
from service.access.callers import Caller
from service.files.encodings import GUESSED
from service.files.text import TextFile, is_json, open_file
from service.games.commands.creation import NewPlayer
from service.games.commands.moves import written_time
from service.sheets.csv_sheet import read_csv_sheet, read_table
from service.sheets.enter import enter_sheet
from service.sheets.heading import Heading, label_of, skip_row
from service.sheets.identity import PackedSheet, PlayedSheet, content_id, ready_to_store
from service.sheets.read import read_json_sheet

# Only these were read, and the last of each counted. `numbers` lets a sheet say that it was misread.
_LABELS = ("game", "players", "options", "card_set", "tags", "rules_version", "scores", "numbers")


def legacy_reading(data: bytes, heading: Heading) -> PackedSheet:
    """A task."""
    heading = replace(heading, numbers=heading.numbers or "seats")
    try:
        file = open_file(data, heading.encoding)
    except Malformed:
        file = open_file(data, heading.encoding or GUESSED)
    if isinstance(file, TextFile) and is_json(file.text):
        return PackedSheet.of(read_json_sheet(file.text, heading))
    table = read_table(file, heading)
    above = table.above
    read = {name: (row, cells) for row, cells in above if cells[1:] and (name := label_of(cells[0])) in _LABELS}
    table.above = list(read.values())
    sheet = read_csv_sheet(table, heading)
    for row, cells in above:
        if (row, cells) not in table.above:
            skip_row(sheet.report, row, cells, "a title")
    return PackedSheet.of(sheet)


def play_legacy_sheet(
    packed: PackedSheet, card_set: CardSet | None, caller: Caller, app: str
) -> tuple[PlayedSheet, list[str | None]]:
    """A task. It also gives the `played_at` of each move."""
    sheet = packed.unpack()
    players = [NewPlayer(each, each) if isinstance(each, str) else each for each in sheet.game.players]
    sheet.game = replace(sheet.game, players=list(players), rules_version=1)
    draft = enter_sheet(sheet, card_set, str(uuid4()), app, caller.actor)
    game_id = content_id(caller, draft, [{"id": p.id, "name": p.name, "bot": p.bot} for p in players])
    times = [written_time(body) for _, body in sheet.moves]
    return ready_to_store(enter_sheet(sheet, card_set, game_id, app, caller.actor), caller), times
