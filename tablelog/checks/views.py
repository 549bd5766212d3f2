"""What players are shown: typed, readable, and their own copy."""

import re
from collections.abc import Iterable
from typing import Any

import msgspec

from domain.match.events import codec_for
from domain.match.facts import Drawn
from domain.match.review.chances import win_chances
from domain.match.viewer import PUBLIC
from domain.match.views import ViewOf
from domain.refusal import Refusal
from domain.registry import GAMES
from projections.packages import Unusable, read_model
from tablelog.checks.failure import CheckFailed, as_json, viewer_name
from tablelog.checks.subject import Check, Subject
from tablelog.checks.table import ALL_SEEING


def _mutable_parts(thing: object) -> dict[int, object]:
    """All that can be changed in place inside this, by identity."""
    parts: Iterable[object]
    if isinstance(thing, msgspec.Struct):
        parts, frozen = msgspec.structs.astuple(thing), thing.__struct_config__.frozen
    elif isinstance(thing, list | tuple | dict | set):
        parts, frozen = thing.values() if isinstance(thing, dict) else thing, isinstance(thing, tuple)
    else:
        return {}
    found: dict[int, object] = {} if frozen else {id(thing): thing}
    for part in parts:
        found |= _mutable_parts(part)
    return found


def views_are_copies(subject: Subject) -> None:
    """Views and facts share no list with the state."""
    live = subject.new(offset=1)
    for _ in range(40):
        views = [live.view_of(viewer) for viewer in (*live.viewers, ALL_SEEING)]
        own = _mutable_parts(live.state)
        for what, shown in (("A view", views), ("A fact", live.events[-5:])):
            for shared in own.keys() & _mutable_parts(shown).keys():
                live.fail(f"{what} holds the state's own {as_json(own[shared])}, which later moves change. Copy it.")
        live.play_on(moves=5)


def view_types(subject: Subject) -> None:
    """Views fit their published types, and making one changes nothing."""
    whole = subject.played()
    view: Any = ViewOf
    published = msgspec.json.Decoder(view[codec_for(subject.game).move_type, subject.game.table_type])
    for version in whole.moments(20):
        then = whole.at(version)
        for viewer in (*whole.viewers, ALL_SEEING):
            written, whose = msgspec.json.encode(then.view_of(viewer)), f"The view of {viewer_name(viewer)}"
            try:
                read = published.decode(written)
            except msgspec.ValidationError as error:
                then.fail(f"{whose} does not fit `table_type` and `move_types`: {error}.")
            then.require(msgspec.json.encode(read) == written, f"{whose} has fields that `table_type` lacks.")
        then.require(len(then.rules.standing(then.state)) == then.rules.seats, "`standing` needs a number a seat.")
        then.require_same(then.state, whole.at(version).state, "Making a view changed the state")


def sentences(subject: Subject) -> None:
    """Every event reads as a sentence, for every viewer."""
    for whole in subject.both_bots:
        fallbacks = {"The game went on.", *(f"{name} moved." for name in whole.names)}
        for viewer in (*whole.viewers, ALL_SEEING) if subject.game.hidden_cards else (PUBLIC,):
            for event in whole.events:
                sentence = whole.sentence(event.version, viewer)
                if sentence in fallbacks:
                    fault = "`phrase` has no words for any of its facts"
                elif not re.fullmatch(r"\w.* .*\.", sentence) or sentence[0].islower():
                    fault = "it must begin with a capital, and `phrase` must leave out the full stop"
                elif stray := re.search(r"\bNone\b|[{}\[\]?]|  | [,.:]|\.\.", sentence):
                    fault = f"{stray[0]!r} has no place in a sentence"
                else:
                    continue
                whole.at(event.version).fail(f"For {viewer_name(viewer)} the last event reads {sentence!r}: {fault}.")


def card_names(subject: Subject) -> None:
    """Every card can be typed, titled and grouped."""
    whole = subject.played()
    rules = whole.rules

    def read(text: str) -> str:
        try:
            return rules.read_card(text)
        except Refusal as refusal:
            return refusal.code

    for card in sorted(set(rules.stock())):
        for typed in (card, card.lower(), f" {card.upper()} "):
            if read(typed) != card:
                raise CheckFailed(f"`read_card({typed!r})` gives {read(typed)}, not {card}.")
        if not rules.card_title(card) or not rules.card_traits(card).get("type"):
            raise CheckFailed(f"{card} needs a `card_title`, and a `type` among its `card_traits`.")
    if read("no such card") != "unknown_card":
        raise CheckFailed("`read_card` must refuse what is no card, with the code `unknown_card`.")
    drawn_to = {fact.to for event in whole.events for fact in event.facts if isinstance(fact, Drawn)}
    if drawn_to and not drawn_to & rules.gaining_draws:
        raise CheckFailed(f"Cards are drawn to {sorted(drawn_to)}, but `gaining_draws` has none of those.")


def chances(subject: Subject) -> None:
    """Chances of winning can be given at any point, and the `expert` bot can move."""
    try:
        read_model(GAMES.get(subject.game.name, subject.game))
    except Unusable as error:
        raise CheckFailed(str(error)) from None
    whole = subject.played("greedy")
    for number, version in enumerate(whole.moments(10)):
        then = whole.at(version)
        rules, evaluator = then.rules, then.rules.evaluator_type
        if evaluator:
            for row in evaluator(rules).features(then.state).rows.values():
                then.require(len(row) == len(evaluator.feature_names), "`features` needs a number for each name.")
        given = win_chances(rules, then.state)
        whole_win = rules.cooperative or abs(sum(given[side[0]] for side in rules.win_rule.sides) - 1) < 1e-6
        then.require(whole_win and all(0 <= each <= 1 for each in given), f"The chances of winning are {given}.")
        then.require_same(then.state, whole.at(version).state, "Judging the position changed the state")
        if number % 4 == 0:
            then.play_on("expert", moves=1)


CHECKS = (
    Check(views_are_copies),
    Check(view_types),
    Check(sentences),
    Check(card_names, ("server",)),
    Check(chances),
)
