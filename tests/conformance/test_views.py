"""What players are shown: typed, readable, their own copy, and no more than they may see."""

import re

import msgspec
import pytest

from domain.match.events import codec_for
from domain.match.facts import Drawn
from domain.match.viewer import PUBLIC
from domain.match.views import ViewOf
from domain.refusal import Refusal
from tests.conformance.playthroughs import (
    Playthrough,
    both_bots,
    every_game,
    every_game_and_way,
    middle_table,
    played,
)
from tests.conformance.twins import check_no_leak
from tests.support.tables import ALL_SEEING


def _changeable(thing):
    """The identities of all that can be changed in place inside this."""
    if isinstance(thing, msgspec.Struct):
        parts, frozen = msgspec.structs.astuple(thing), thing.__struct_config__.frozen
    elif isinstance(thing, list | tuple | dict | set):
        parts, frozen = thing.values() if isinstance(thing, dict) else thing, isinstance(thing, tuple)
    else:
        return set()
    return set().union(*map(_changeable, parts), () if frozen else (id(thing),))


@every_game_and_way
def test_views_and_facts_share_nothing_with_the_state(game, way):
    live = Playthrough(game, middle_table(game), way, seed=2)
    for _ in range(40):
        shown = [live.view_of(viewer) for viewer in (*live.viewers, ALL_SEEING)]
        assert not _changeable([shown, live.events[-5:]]) & _changeable(live.state)
        live.play_on(moves=5)


@every_game_and_way
def test_views_fit_their_published_types_and_change_nothing(game, way):
    whole = played(game, way)
    published = msgspec.json.Decoder(ViewOf[codec_for(game).move_type, game.table_type])
    for version in whole.moments(20):
        then = whole.at(version)
        for viewer in (*whole.viewers, ALL_SEEING):
            written = msgspec.json.encode(then.view_of(viewer))
            assert msgspec.json.encode(published.decode(written)) == written
        assert len(then.rules.standing(then.state)) == then.rules.seats
        assert then.state == whole.at(version).state


@every_game_and_way
def test_every_event_reads_as_a_sentence_for_every_viewer(game, way):
    for whole in both_bots(game, way):
        fallbacks = {"The game went on.", *(f"{name} moved." for name in whole.names)}
        for viewer in (*whole.viewers, ALL_SEEING) if game.hidden_cards else (PUBLIC,):
            for event in whole.events:
                sentence = whole.sentence(event.version, viewer)
                assert sentence not in fallbacks, f"{event.move} has no words for {viewer}"
                assert re.fullmatch(r"[A-Z0-9].* .*\.", sentence), sentence
                assert not re.search(r"\bNone\b|[{}\[\]?]|  | [,.:]|\.\.", sentence), sentence


@every_game
def test_every_card_can_be_typed_titled_and_grouped(game):
    whole = played(game, "server")
    rules = whole.rules
    for card in set(rules.stock()):
        assert {rules.read_card(typed) for typed in (card, card.lower(), f" {card.upper()} ")} == {card}
        assert rules.card_title(card)
        assert rules.card_traits(card)["type"]
    with pytest.raises(Refusal) as refused:
        rules.read_card("no such card")
    assert refused.value.code == "unknown_card"
    drawn_to = {fact.to for event in whole.events for fact in event.facts if isinstance(fact, Drawn)}
    assert drawn_to & game.gaining_draws


@every_game
@pytest.mark.parametrize("way", ["server", "table"])
def test_no_viewer_learns_what_they_may_not_see(game, way):
    for whole in both_bots(game, way):
        if game.hidden_cards:
            assert check_no_leak(whole, 8) > 20
            continue
        # The only secret is the order of the piles, and no state holds that.
        assert not any(isinstance(fact, Drawn) and fact.secret for event in whole.events for fact in event.facts)
        for version in whole.moments(10):
            then = whole.at(version)
            assert all(then.view_of(viewer).table == then.view_of(ALL_SEEING).table for viewer in whole.viewers)
