"""The same game played twice, with two hidden cards swapped. Whoever has been shown neither must see no difference.

A card counts as shown to a viewer once a fact, as that viewer sees it, names it. No check can know whether the rules
mean a fact to do so, so those facts are listed for the author.
"""

from collections.abc import Iterator

import msgspec

from domain.match.commands import Resign
from domain.match.decide import decide
from domain.match.events import Event
from domain.match.facts import Drawn, Fact, RoundScored
from domain.match.moves import Command, Move, Reveal
from domain.match.narration import narrate
from domain.match.viewer import PUBLIC, Viewer
from domain.match.views import seen_event, seen_facts, to_act
from domain.refusal import Refusal
from tablelog.checks.candidates import Candidates
from tablelog.checks.failure import as_json, difference, viewer_name
from tablelog.checks.playthrough import Playthrough
from tablelog.checks.subject import Check, Subject, Tried
from tablelog.checks.swaps import MAX_FOLLOWED, Swap, SwappingDealer, names_any, showing_facts, swaps
from tablelog.checks.table import ALL_SEEING

SWAPS = 12  # in each game
PROBE_EVERY = 8  # events

_ADVICE = {
    "view": "`table`, `to_act` and `legal_moves` may show a card only after a fact has named it to that viewer.",
    "event": "Hide a fact's cards in its `seen_by`, and a move's in `public_move`.",
    "sentence": "`phrase` may use only the fact that it is given.",
    "refusal": "A refusal may rest only on what the mover can see.",
    "dry run": "Call `step.reach_hidden()` before a move's facts depend on a card that the mover cannot see.",
}


def leaks(subject: Subject) -> Tried:
    """No viewer learns of a card that is hidden from them."""
    compared, shown_by = 0, set[str]()
    for whole in subject.both_bots:
        compared += check_no_leak(whole, SWAPS, shown_by)
    tried = Tried(compared, "views compared", "These facts show hidden cards to everyone", frozenset(shown_by))
    subject.played().require(
        compared,
        "Nothing could be checked: `hidden_cards` is True, but no card of a `secret` draw could be swapped with "
        f"another and stay hidden until a seat had to decide. {tried.remark}".rstrip(),
    )
    return tried


def nothing_hidden(subject: Subject) -> None:
    """A game without `hidden_cards` hides nothing but the order of its piles."""
    for whole in subject.both_bots:
        secret = any(isinstance(fact, Drawn) and fact.secret for event in whole.events for fact in event.facts)
        whole.require(not secret, "A draw is `secret`, but the log shows it to all unless `hidden_cards` is True.")
        for version in whole.moments(10):
            then = whole.at(version)
            for viewer in whole.viewers:
                message = f"`hidden_cards` is False, but `table` hides something from {viewer_name(viewer)}"
                then.require_same(then.view_of(viewer).table, then.view_of(ALL_SEEING).table, message)


def check_no_leak(game: Playthrough, count: int, shown_by: set[str] | None = None) -> int:
    """Returns how often a viewer's sight of two games was compared at a decision. Adds facts' tags to `shown_by`."""
    candidates, shown_by = Candidates(game), set() if shown_by is None else shown_by
    return sum(_Twins(game, swap, candidates, shown_by).follow() for swap in swaps(game, count))


class _Twins:
    """`first` is the game as it was played, and `twin` has the swap. Both stand at the same version."""

    first: Playthrough
    twin: Playthrough

    def __init__(self, game: Playthrough, swap: Swap, candidates: Candidates, shown_by: set[str]) -> None:
        self.game, self.rules, self.swap, self.candidates, self.shown_by = game, game.rules, swap, candidates, shown_by
        self.dealer = SwappingDealer(game.dealer, swap)
        self.blind = [viewer for viewer in game.viewers if viewer.seat != swap.draw.seat]
        self.handed_on = False  # a holder has made a move with one of the cards, and it is still hidden

    def follow(self) -> int:
        compared, start = 0, self.swap.version
        for event in self.game.events[start - 1 : start - 1 + MAX_FOLLOWED]:
            self.first = self.game.at(event.version)
            if not self._repeat(event):
                # A holder's move may need the very card, or be barred by the other, as when suit must be followed.
                if not isinstance(event.move, Reveal) and Viewer(event.seat) in self.blind:
                    self._leak("refusal", Viewer(event.seat), f"{as_json(event.move)} is refused in one game only")
                break
            if self.first.match.over or self.twin.match.over or self._made_public(event):
                break
            self.handed_on |= not isinstance(event.move, Reveal) and names_any(event.move, self.swap.cards)
            self.blind = [viewer for viewer in self.blind if not self._shown_to(viewer)]
            for viewer in self.blind:
                self._compare(viewer)
                if viewer.seat is not None and (event.version - start) % PROBE_EVERY == 0:
                    self._probe(viewer, viewer.seat)
            if self.first.request is None and self.first.state != self.twin.state:
                compared += len(self.blind)
        return compared

    def _repeat(self, event: Event) -> bool:
        """Make the first game's move in the twin, with the other card where the holder needs that."""
        game, rules = self.game, self.rules
        if event.version == 1:
            self.dealer.expect(event)
            self.twin = Playthrough(
                type(rules),
                rules.seats,
                game.way,
                options=rules.setup.options,
                seed=game.seed,
                card_set=rules.card_set,
                dealer=self.dealer,
            )
            return True
        if event.version == self.swap.version:
            self.twin = game.at(event.version - 1)
            self.twin.dealer = self.dealer
        assert isinstance(event.move, Move)
        swapped = event.move.map_cards(self.swap.exchange)
        reports_swap = isinstance(event.move, Reveal) and any(fact is self.swap.draw for fact in event.facts)
        for move in [swapped] if reports_swap else [event.move, swapped]:
            self.dealer.expect(event)
            try:
                self.twin.do(event.seat, move)
            except Refusal:
                continue
            return True
        return False

    def _made_public(self, event: Event) -> bool:
        """Whether the rules have now told everyone something of the cards: by a fact, a score or a forced lead."""
        games = self.first, self.twin
        if facts := self._showing(PUBLIC):
            self.shown_by.update(str(fact.__struct_config__.tag) for fact in facts if not isinstance(fact, Drawn))
            self._check_meant_to_show(event)
            return True
        scores, twin_scores = ([f for f in game.events[-1].facts if isinstance(f, RoundScored)] for game in games)
        if scores and twin_scores and scores != twin_scores:
            return True
        return to_act(self.first.match) != to_act(self.twin.match) and any(map(self._must_show_next, games))

    def _check_meant_to_show(self, event: Event) -> None:
        """A card that both the move and the table hide was not meant to be in a public fact."""
        for card in self.swap.cards:
            if isinstance(event.move, Reveal) or not names_any(event.move, [card]):
                continue
            hiding = seen_event(self.rules, event, PUBLIC).move, self.first.view_of(PUBLIC)
            if not names_any(hiding, [card]) and (facts := showing_facts(self.rules, event.facts, PUBLIC, [card])):
                self._leak("event", PUBLIC, f"the move and the table hide {card}, but not {as_json(facts[0])}")

    def _must_show_next(self, game: Playthrough) -> bool:
        """As in Hearts, where the seat that holds the 2♣ is to act, and must lead it."""
        awaited = to_act(game.match)
        if len(awaited) != 1 or game.request or len(moves := game.legal(awaited[0])) != 1:
            return False
        after = game.at(game.match.version)
        after.dealer = self.game.dealer
        return bool(showing_facts(self.rules, after.do(awaited[0], moves[0]), PUBLIC, self.swap.cards))

    def _showing(self, viewer: Viewer) -> list[Fact]:
        """Facts that are alike in both games show nothing, even if one holds a card's name, as a bid of 2C does."""
        one, two = self.first.events[-1].facts, self.twin.events[-1].facts
        if seen_facts(self.rules, one, viewer) == seen_facts(self.rules, two, viewer):
            return []
        return showing_facts(self.rules, one + two, viewer, self.swap.cards)

    def _shown_to(self, viewer: Viewer) -> bool:
        if self._showing(viewer):
            return True
        # A card that is passed may come into a hand by a fact that names none. Its new holder can then play it.
        if not self.handed_on or viewer.seat is None or self.first.view_of(viewer) == self.twin.view_of(viewer):
            return False
        return self._has_received(viewer, viewer.seat)

    def _has_received(self, viewer: Viewer, seat: int) -> bool:
        """Whether the seat sees one of the cards in the very place from which it can later play it."""

        def places(game: Playthrough, card: str) -> set[str]:
            return set(_places(msgspec.to_builtins(game.view_of(viewer).table), card))

        for card in self.swap.cards:
            now = places(self.first, card)
            for event in self.game.events[self.first.match.version :] if now else ():
                then = self.game.at(event.version - 1)
                if places(then, card) != now:
                    break
                if names_any(then.legal(seat), [card]):
                    return True
        return False

    def _compare(self, viewer: Viewer) -> None:
        sights = (_sight(game, viewer) for game in (self.first, self.twin))
        for what, one, two in zip(("view", "event", "sentence"), *sights, strict=True):
            if one != two:
                self._leak(what, viewer, difference(one, two))

    def _probe(self, viewer: Viewer, seat: int) -> None:
        legal = self.candidates.some(self.first.legal(seat), 8)
        commands: list[Command] = [Resign(), *legal, *self.candidates.for_seat(self.first, seat)]
        for command in commands:
            # A real table's report is checked against the pile, which tells what it holds. Its dry run must not.
            for dry_run in (True,) if isinstance(command, Reveal) else (True, False):
                one, two = (self._answer(game, viewer, command, dry_run) for game in (self.first, self.twin))
                if one != two:
                    what = "refusal" if "refusal" in one | two else "dry run"
                    self._leak(what, viewer, f"{as_json(command)} gets two answers: {difference(one, two)}")

    def _answer(self, game: Playthrough, viewer: Viewer, command: Command, dry_run: bool) -> dict[str, object]:
        try:
            _, facts = decide(game.match.copy(), viewer.seat, command, self.game.dealer, game.events, dry_run=dry_run)
        except Refusal as refusal:
            return {"refusal": f"{refusal.code}: {refusal.detail}"}
        return {"facts": seen_facts(self.rules, facts, viewer)} if dry_run else {"accepted": True}

    def _leak(self, what: str, viewer: Viewer, how: str) -> None:
        version, draw, other = self.swap
        self.first.fail(
            f"There is a leak in the {what} of {viewer_name(viewer)}. The game was played again with seat {draw.seat} "
            f"drawing {other} for {draw.card} at version {version}, and this viewer can tell: {how}. {_ADVICE[what]}"
        )


def _places(thing: object, card: str, path: str = "") -> Iterator[str]:
    """The fields and lists that hold the card."""
    if thing == card:
        yield path
    elif isinstance(thing, dict | list | tuple):
        for key, part in thing.items() if isinstance(thing, dict) else enumerate(thing):
            yield from _places(part, card, path if part == card and isinstance(key, int) else f"{path}.{key}")


def _sight(game: Playthrough, viewer: Viewer) -> tuple[object, ...]:
    event = seen_event(game.rules, game.events[-1], viewer)
    return game.view_of(viewer), event, narrate(game.rules, event, game.names)


CHECKS = (
    Check(leaks, ("server", "table"), lambda game: game.hidden_cards),
    Check(nothing_hidden, applies=lambda game: not game.hidden_cards),
)
