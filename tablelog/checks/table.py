"""A game played straight on the rules, with no server."""

import random
from hashlib import sha256
from typing import Any, Self

from msgspec import convert

from domain.cardsets.base import CardSet
from domain.match.bots import next_bot_move
from domain.match.chance import SeededDealer
from domain.match.commands import Dealing
from domain.match.decide import decide
from domain.match.events import Event, EventOf, codec_for, event_type
from domain.match.facts import Fact
from domain.match.match import Match
from domain.match.moves import Command, Move
from domain.match.narration import narrate
from domain.match.rules import Rules
from domain.match.state import State
from domain.match.viewer import PUBLIC, Viewer
from domain.match.views import Player, View, legal_moves, seen_event, view
from domain.opening import game_named, new_setup
from domain.refusal import Refusal

Game = type[Rules[Any]]
Posted = Command | dict[str, Any]

ALL_SEEING = Viewer(everything=True)
NAMES = ["Ana", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal", "Ivy", "Jo", "Kit", "Lou"]


class Table:
    """`game` is an installed game's name or a Rules class. Moves are structs, or dicts as a client posts them."""

    def __init__(
        self,
        game: Game | str,
        seats: int,
        *,
        dealing: Dealing = "server",
        options: dict[str, Any] | None = None,
        seed: int = 0,
        card_set: CardSet | None = None,
        dealer: SeededDealer | None = None,
    ) -> None:
        kind = game_named(game) if isinstance(game, str) else game
        self.seed = seed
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
        self.rules = kind(setup, card_set)
        self.names = [NAMES[seat] if seat < len(NAMES) else f"Player {seat}" for seat in range(seats)]
        self.match = Match(self.rules)
        self.events: list[Event] = []
        self.do(None, setup)

    @property
    def state(self) -> State:
        return self.match.state

    def _typed(self, command: Posted) -> Command:
        if isinstance(command, Command):
            return command
        typed: Command = convert(command, codec_for(type(self.rules)).command_type)
        return typed

    def do(self, seat: int | None, command: Posted, waiver: bool = False) -> list[Fact]:
        """Make the move or give the control command, and return its facts."""
        command, facts = decide(self.match, seat, self._typed(command), self.dealer, self.events, waiver=waiver)
        actor = "referee" if seat is None or waiver else f"seat:{seat}"
        at = "2026-01-01T00:00:00.000Z"
        self.events.append(EventOf(self.match.version, event_type(command), seat, actor, at, command, facts))
        return facts

    def dry_run(self, seat: int | None, command: Posted) -> list[Fact]:
        return decide(self.match.copy(), seat, self._typed(command), self.dealer, self.events, dry_run=True)[1]

    def refusal_of(self, seat: int | None, command: Posted, waiver: bool = False) -> Refusal | None:
        """What refuses this command, or None if it would be accepted. The game is not changed."""
        try:
            decide(self.match.copy(), seat, self._typed(command), self.dealer, self.events, waiver=waiver)
        except Refusal as refusal:
            return refusal
        return None

    def refusal(self, seat: int | None, command: Posted, waiver: bool = False) -> str | None:
        """The code of `refusal_of`."""
        refusal = self.refusal_of(seat, command, waiver)
        return refusal.code if refusal else None

    def legal(self, seat: int | None) -> list[Move]:
        return legal_moves(self.match, seat)

    def view(self, seat: int | None = None) -> View:
        return self.view_of(Viewer(seat, self.match.over))

    def view_of(self, viewer: Viewer) -> View:
        return view(self.match, viewer, [Player(name, name) for name in self.names], {})

    def sentence(self, version: int | None = None, viewer: Viewer = PUBLIC) -> str:
        event = self.events[version - 1 if version else -1]
        return narrate(self.rules, seen_event(self.rules, event, viewer), self.names)

    def bot_move(self, bot: str = "random") -> list[Fact]:
        chosen = next_bot_move(self.match, [bot] * self.rules.seats, self.luck)
        if chosen is None:
            raise RuntimeError(f"Nobody can move at version {self.match.version}.")
        return self.do(*chosen)

    def play_out(self, bot: str = "random") -> Self:
        while not self.match.over:
            self.bot_move(bot)
        return self
