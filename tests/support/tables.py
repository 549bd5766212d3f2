"""Games played straight on the domain, with no server."""

import random
from hashlib import sha256

from msgspec import convert

from domain.match.bots import next_bot_move
from domain.match.chance import SeededDealer
from domain.match.decide import decide
from domain.match.events import EventOf, codec_for, event_type
from domain.match.match import Match
from domain.match.narration import narrate
from domain.match.viewer import PUBLIC, Viewer
from domain.match.views import Player, legal_moves, seen_event, view
from domain.opening import game_named, new_setup, rules_for
from domain.refusal import Refusal

ALL_SEEING = Viewer(everything=True)
NAMES = ["Ana", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal", "Ivy", "Jo", "Kit", "Lou"]


class Table:
    """`game` is a registered name or a Rules class. Moves are structs, or dicts as a client posts them."""

    def __init__(self, game, seats, *, dealing="server", options=None, seed=0, card_set=None, dealer=None):
        kind = game_named(game) if isinstance(game, str) else game
        self.dealer = dealer or SeededDealer(sha256(f"test {seed}".encode()).digest())
        self.luck = random.Random(seed)
        setup = new_setup(
            kind,
            game_id=f"00000000-0000-4000-8000-{seed:012}",
            seats=seats,
            dealing=dealing,
            options=options or {},
            commitment=self.dealer.commitment(0),
            card_set=card_set,
        )
        self.rules = rules_for(setup, card_set) if isinstance(game, str) else kind(setup, card_set)
        self.names = NAMES[:seats]
        self.match = Match(self.rules)
        self.events = []
        self.do(None, setup)

    @property
    def state(self):
        return self.match.state

    def _typed(self, command):
        return convert(command, codec_for(type(self.rules)).command_type) if isinstance(command, dict) else command

    def do(self, seat, command, waiver=False):
        """Make the move or give the control command, and return its facts."""
        command, facts = decide(self.match, seat, self._typed(command), self.dealer, self.events, waiver=waiver)
        actor = "referee" if seat is None or waiver else f"seat:{seat}"
        at = "2026-01-01T00:00:00.000Z"
        self.events.append(EventOf(self.match.version, event_type(command), seat, actor, at, command, facts))
        return facts

    def dry_run(self, seat, command):
        return decide(self.match.copy(), seat, self._typed(command), self.dealer, self.events, dry_run=True)[1]

    def refusal(self, seat, command, waiver=False):
        """The code that refuses this command, or None if it would be accepted. The game is not changed."""
        try:
            decide(self.match.copy(), seat, self._typed(command), self.dealer, self.events, waiver=waiver)
        except Refusal as refusal:
            return refusal.code
        return None

    def legal(self, seat):
        return legal_moves(self.match, seat)

    def view(self, seat=None):
        return view(self.match, Viewer(seat, self.match.over), [Player(n, n) for n in self.names], {})

    def sentence(self, version=None, viewer=PUBLIC):
        event = self.events[version - 1 if version else -1]
        return narrate(self.rules, seen_event(self.rules, event, viewer), self.names)

    def bot_move(self, bot="random"):
        seat, move = next_bot_move(self.match, [bot] * self.rules.seats, self.luck)
        return self.do(seat, move)

    def play_out(self, bot="random"):
        while not self.match.over:
            self.bot_move(bot)
        return self
