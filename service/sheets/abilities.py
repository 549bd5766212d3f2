"""A sheet may give an ability by its name, where a move takes its number."""

from typing import Any

from msgspec.structs import replace

from domain.match.rules import Rules
from domain.names import plain_name
from domain.strict_json import invalid_field
from service.cardsets.write import cards_of
from service.games.commands.moves import MoveBody
from service.sheets.sheet import Sheet

MAX_ROWS_NOTED = 5


class AbilityName(str):
    """Text in place of a number. It is looked up once the card set is known."""

    __slots__ = ()


def _abilities(rules: Rules[Any], body: MoveBody[Any]) -> tuple[str, dict[int, str]]:
    """The name of the move's card, and those of its abilities by number."""
    cards = {card.id: card for card in cards_of(rules.card_set)} if rules.card_set else {}
    card = cards.get(rules.read_card(str(body.move.get("card", "")))) if cards else None
    if card is None:
        return "this card", {}
    words = rules.describe_card(cards, card)
    return words.name, {rule.ability: rule.title or "" for rule in words.rules if rule.ability is not None}


def with_ability_number(rules: Rules[Any], body: MoveBody[Any]) -> MoveBody[Any]:
    typed = body.move.get("ability")
    if not isinstance(typed, AbilityName):
        return body
    card, names = _abilities(rules, body)
    numbers = [number for number, name in names.items() if plain_name(name) == plain_name(typed)]
    if len(numbers) != 1:
        known = ", ".join(f"{name} ({number})" for number, name in names.items()) or "none"
        raise invalid_field("ability", f"{typed[:40]!r} does not name one ability of {card}, which has {known}")
    return replace(body, move=body.move | {"ability": numbers[0]})


def notes_on_numbers(rules: Rules[Any], sheet: Sheet) -> list[str]:
    """For a sheet that has been entered. With no ability 0 in it, its writer may have counted from 1."""
    numbered = [(row, body) for row, body in sheet.moves if type(body.move.get("ability")) is int]
    if rules.card_set is None or not all(body.move["ability"] for _, body in numbered):
        return []
    read = []
    for row, body in numbered[:MAX_ROWS_NOTED]:
        card, names = _abilities(rules, body)
        if (number := body.move["ability"]) in names:
            read.append(f"in row {row}, {number} is {card}'s {names[number]}, not {names.get(number - 1)}")
    return [f"Abilities count from 0: {'; '.join(read)}. To be sure, write an ability's name."] if read else []
