"""The one place where a process's parts are wired together."""

from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress

from service.access.authenticator import Authenticator
from service.access.rates import RateLimits
from service.analytics.analytics import Analytics
from service.analytics.child import Child
from service.cardsets.store import CardSets
from service.games.cache.games import GameCache
from service.games.cache.notifier import StreamNotifier
from service.observe.counters import Counters
from service.observe.metrics import Metrics
from service.problems import Problem
from service.settings import Settings
from service.store.appender import Appender
from service.store.database import Database
from service.store.readiness import Readiness
from service.workers import WorkerPool


class Runtime:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.counters = Counters()
        self.database = Database(settings.database_url, settings.pool_size, settings.database_timeout_s)
        self.appender = Appender(self.database, self.counters)
        self.card_sets = CardSets(self.database)
        self.games = GameCache(self.database, self.card_sets, settings.cached_games)
        rates = RateLimits(settings.key_rate_per_s, settings.token_rate_per_s)
        self.authenticator = Authenticator(self.database, rates, self.games.tokens_of)
        self.notifier = StreamNotifier(self.database, settings.max_streams)
        self.workers = WorkerPool()
        self.readiness = Readiness(self.database, self.counters)
        self.metrics = Metrics(self.counters, self.notifier)
        self.analytics = Analytics(settings, self.database)
        self.charts = Child("charts", max_waiting=32)
        self.wake_bots: Callable[[str], None] = lambda game_id: None  # only a server plays them

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            await self.database.open()
            stack.push_async_callback(self.database.close)
            stack.push_async_callback(self.appender.close)
            stack.callback(self.notifier.close)
            stack.push_async_callback(self.charts.close)
            with suppress(Problem):  # a worker may start during an outage; `serve` has then added them already
                await self.card_sets.add_starters()
            yield
