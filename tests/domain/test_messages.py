"""A failure is a template and its values, which the API and the console each put in words."""

import pickle
from datetime import datetime
from typing import Annotated, Literal

import msgspec
import pytest
from msgspec import Meta, Struct

from domain import strict_json
from domain.message import message
from domain.refusal import Refusal
from service.web.messages import in_words

NAMES = ["Ana", "Seat 0 {card} `8H`"]


class Add(Struct, tag="add", forbid_unknown_fields=True):
    points: Annotated[int, Meta(ge=-100_000, le=100_000)] = 0
    count: Annotated[int, Meta(ge=1)] = 1
    reason: Annotated[str, Meta(min_length=1, max_length=1000)] = "-"
    suit: Literal["hearts", "clubs"] = "hearts"
    played_at: Annotated[datetime, Meta(tz=True)] | None = None


class Take(Struct, tag="take"):
    card: str


class Batch(Struct):
    moves: Annotated[list[Add | Take], Meta(max_length=2)]


@pytest.mark.parametrize(
    ("said", "for_programs", "for_people"),
    [
        (message("{Seat} holds {card}.", seat=0, card="8H"), "Seat 0 holds 8H.", "Ana holds the 8♥."),
        (message("{Seat}'s {jack:own_card}.", seat=0, jack="JS"), "Seat 0's JS.", "Ana's J♠."),
        (message("Ask {seats:seat or}.", seats=[0, 5]), "Ask seat 0 or seat 5.", "Ask Ana or seat 5."),
        (message("It is {seat}.", seat=1), "It is seat 1.", "It is Seat 0 {card} `8H`."),
        (message("{text!r} is no card.", text="{8H}`"), "'{8H}`' is no card.", "'{8H}`' is no card."),
        (message("Wait{hint}.", hint=message(": `pass`")), "Wait: `pass`.", "Wait."),
        (
            message("Until {time}.", time="2026-01-31T20:15:00.000Z"),
            "Until 2026-01-31T20:15:00.000Z.",
            "Until 20:15:00 UTC on 31 January.",
        ),
    ],
)
def test_each_kind_of_value_is_worded_for_its_reader(said, for_programs, for_people):
    assert (str(said), in_words(said, NAMES)) == (for_programs, for_people)


def test_a_plain_sentence_is_a_refusal_too():
    refusal = Refusal("too_high", "Guess one of {1, 2}, seat 0.")
    assert str(refusal) == refusal.detail == in_words(refusal.message, NAMES) == "Guess one of {1, 2}, seat 0."
    assert refusal.values == {}


def test_a_wrapped_refusal_keeps_its_values_and_crosses_between_processes():
    refusal = Refusal("target_immune", "{Seat} is immune.", seat=1)
    refusal.message = message("Row {row}: {cause}", row=7, cause=refusal.message)
    arrived = pickle.loads(pickle.dumps(refusal))
    assert (arrived.code, arrived.detail) == ("target_immune", "Row 7: Seat 1 is immune.")
    assert arrived.values == {"row": 7, "seat": 1}


@pytest.mark.parametrize(
    ("move", "for_people"),
    [
        ({"points": 100_001}, "Points must be between −100,000 and 100,000."),
        ({"points": -100_001}, "Points must be between −100,000 and 100,000."),
        ({"points": "ten"}, "Points must be a whole number."),
        ({"count": 0}, "Count must be at least 1."),
        ({"reason": ""}, "Reason must be filled in."),
        ({"reason": "x" * 1001}, "Reason can have at most 1,000 characters."),
        ({"suit": "{stars}"}, "Suit must be one of clubs, hearts, not '{stars}'."),
        ({"played_at": "noon"}, "Played at must be a time with its zone, such as 2026-01-31T20:15:00Z."),
        ({"played_at": "2026-01-31T12:00:00"}, "Played at must be a time with its zone, such as 2026-01-31T20:15:00Z."),
        ({"colour": "red"}, "Colour is not a known field."),
        ({"type": "take"}, "Card must be filled in."),
        ({"type": "give"}, "Type must be one of add, take, not 'give'."),
    ],
)
def test_msgspecs_errors_are_in_plain_words(move, for_people):
    with pytest.raises(strict_json.Malformed) as refused:
        strict_json.convert({"moves": [{"type": "add"} | move]}, Batch)
    assert in_words(refused.value.message) == for_people
    assert refused.value.detail.startswith(f"`{refused.value.values['field']}` ")


def test_a_program_gets_the_path_and_the_bounds():
    with pytest.raises(strict_json.Malformed) as refused:
        strict_json.decode(b'{"moves": [{"type": "add", "points": 200000}]}', msgspec.json.Decoder(Batch))
    assert refused.value.values == {"field": "moves[0].points", "min": -100_000, "max": 100_000}
