"""Games written straight into a real log, and its lake and statistics read with no server."""

import uuid
from hashlib import sha256
from random import Random
from urllib.parse import parse_qsl

from msgspec import convert

from domain.match import commands
from domain.match.bots import next_bot_move
from domain.match.events import codec_for
from domain.opening import game_named
from projections import sql
from projections.lake import projector
from projections.lake.caps import Caps
from projections.lake.folder import Folder
from projections.lake.reading import reading
from projections.lake.source import connect
from projections.stats.engine import answer
from projections.stats.question import read_question
from service.access.callers import ADMIN_APP
from service.games.commands.creation import NewGame, NewPlayer, open_game
from service.games.commands.draft import Draft
from service.store.appends import APPEND, Erasure, payload
from service.store.migrate import migrate
from tests.support.cards import starter_set
from tests.support.tables import NAMES


class LoggedGame:
    """Commands gather until `save`. `events` has them all, for a test's own count."""

    def __init__(self, log, draft, seed, players, tags):
        self.log, self.game, self.luck = log, draft.game, Random(seed)
        self.id, self.rules = draft.game.id, draft.match.rules
        self.players, self.tags = list(players), list(tags)
        self.events = list(draft.events)
        self._draft = draft

    @property
    def match(self):
        return self._draft.match

    def do(self, seat, command, **more):
        if isinstance(command, dict):
            command = convert(command, codec_for(type(self.rules)).command_type)
        self.events.append(self._draft.add(seat, command, "referee" if seat is None else f"seat:{seat}", **more))
        return self

    def play(self, moves=None, bot="random"):
        """Bots' moves: this many, or up to the end."""
        target = None if moves is None else self.match.version + moves
        while not self.match.over and self.match.version != target:
            bots = [own or bot for own in self.rules.setup.bots] or [bot] * self.rules.seats
            self.do(*next_bot_move(self.match, bots, self.luck))
        return self

    def command(self, command, seat=None):
        self.save()
        self._draft.history = self.events
        return self.do(seat, command).save()

    def undo(self, to_version):
        return self.command(commands.Undo(to_version))

    def erase(self, seat, tags=()):
        self.save().do(None, commands.Erase(seat))
        self._draft.side_writes.erasure = Erasure(seat, [], [], list(tags), [])
        self.players[seat] = None
        self.tags = [tag for tag in self.tags if tag not in tags]
        return self.save()

    def retag(self, *tags):
        self.tags = list(tags)
        self.log.connection.execute(sql.read("games/set_tags"), {"game": self.id, "tags": self.tags})
        return self

    def save(self):
        if self._draft.events:
            assert self.log.connection.execute(APPEND, payload([self._draft.to_append()])).fetchone() == ([],)
            self._draft.mark_stored()
            self._draft = Draft(self.game)
        return self


class Log:
    def __init__(self, url, lake_path):
        migrate(url)
        self.url, self.connection, self.folder = url, connect(url), Folder(lake_path)
        self.games = []

    def close(self):
        self.connection.close()

    def start(self, kind="immunity", players=2, *, seed=None, app=ADMIN_APP, tags=(), bots=None, card_set=None, **more):
        """The same `seed` gives the same deal, under a new id."""
        seed = len(self.games) if seed is None else seed
        names = NAMES[:players] if isinstance(players, int) else players
        card_set = card_set or (starter_set(game_named(kind)) if game_named(kind).starter_set else None)
        if card_set is not None:
            pin = card_set.pin()
            self.connection.execute(
                "INSERT INTO card_sets VALUES (%s, %s, %s, %s, false, %s) ON CONFLICT DO NOTHING",
                (pin.hash, kind, pin.name, pin.version, card_set.canonical().decode()),
            )
        seats = [NewPlayer(name, f"{name} Smith", bots and bots[seat]) for seat, name in enumerate(names)]
        wanted = NewGame(kind, seats, tags=list(tags), **more)
        secret = sha256(f"log {seed}".encode()).digest()
        draft = open_game(wanted, card_set, game_id=str(uuid.uuid4()), app=app, actor="referee", secret=secret)
        self.games.append(LoggedGame(self, draft, seed, names, tags))
        return self.games[-1]

    def short_game(self, players=2, **more):
        """One round of Immunity, played to its end."""
        return self.start("immunity", players, options={"rounds": 1}, **more).play().save()

    def catch_up(self, purge=False):
        return projector.catch_up(self.connection, self.folder, purge=purge)

    def ask(self, path, app=None, caps=None, executor=None):
        """`path` is like `immunity/immunity-rate?by=seat`."""
        route, _, query = path.partition("?")
        question = read_question(*route.split("/"), parse_qsl(query), app=app)
        return answer(self.connection, self.folder, question, caps or Caps(threads=1), executor)

    def rows(self, path, app=None):
        return self.ask(path, app).rows.to_dicts()

    def select(self, table, columns="*", rest="ORDER BY ALL"):
        with reading(self.connection, self.folder, Caps(threads=1)) as reader:
            return reader.duck.execute(f"SELECT {columns} FROM ({reader.rows(table)}) {rest}").fetchall()
