"""Plays a sheet's moves by the rules."""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager
from itertools import zip_longest

from msgspec.structs import replace

from domain.cardsets.base import CardSet
from domain.match.commands import Resign
from domain.refusal import Refusal
from service.games.commands.creation import open_game
from service.games.commands.draft import Draft
from service.games.commands.handler import check_version
from service.games.commands.moves import add_move, typed_move
from service.problems import EXPLAINED, bad_field
from service.sheets.abilities import with_ability_number
from service.sheets.endings import REFEREES_ROWS, ForfeitRow, add_referees_row, consent_to_forfeits, kernel_rows
from service.sheets.sheet import Result, Sheet, at_row


def enter_sheet(
    sheet: Sheet,
    card_set: CardSet | None,
    game_id: str,
    app: str,
    actor: str,
    at: Callable[[int], AbstractContextManager[None]] = at_row,
) -> Draft:
    """`at` adds a move's place in its file to a refusal."""
    if sheet.game.dealing != "table":
        raise bad_field("dealing", "a score sheet is of a game at a real table, so it must be `table`")
    draft = open_game(sheet.game, card_set, game_id=game_id, app=app, actor=actor, secret=os.urandom(32))
    assert draft.side_writes.game is not None
    draft.side_writes.game.imported = True
    rows = kernel_rows(type(draft.match.rules))
    kinds = [rows.get(str(body.move.get("type"))) for _, body in sheet.moves]
    for (row, body), kind, following in zip_longest(sheet.moves, kinds, kinds[1:]):
        try:
            if row == sheet.moves[-1][0]:  # a game is dated by the move that ends it
                body = replace(body, played_at=sheet.ended_at())
            check_version(draft.match.version, body.expected_version)
            if kind in REFEREES_ROWS:
                add_referees_row(draft, actor, kind, body)
                if following is not ForfeitRow:  # absent seats do not vote on each other
                    consent_to_forfeits(draft, actor, body)
                continue
            resigns = kind is Resign
            if resigns and body.seat is None:
                raise bad_field("seat", "say who resigns")
            body = with_ability_number(draft.match.rules, body)
            add_move(draft, actor, body.seat, Resign() if resigns else typed_move(draft.game, body), body)
        except EXPLAINED:
            with at(row):  # only now, as it would cost every move
                raise
    if sheet.result is not None:
        with at_row(sheet.result[0]):
            check_result(draft, sheet.result[1])
    return draft


def check_result(draft: Draft, written: Result) -> None:
    state, rule = draft.match.state, draft.match.rules.win_rule
    for what, given, due in (
        ("scores", written.scores, state.totals(draft.match.rules.seats)),
        ("winners", written.winners and list(rule.with_partners(written.winners)), list(state.winners)),
    ):
        if given is not None and given != due:
            raise Refusal("result_differs", f"The {what} are written as {given[:20]}, but the moves give {due}.")
