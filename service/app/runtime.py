"""The one place where a process's parts are wired together. Each is handed only the parts that it uses."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress

from service.access.authenticator import Authenticator
from service.access.rates import RateLimits
from service.access.signing_keys import SigningKeys
from service.analytics.analytics import Analytics
from service.cardsets.store import CardSets
from service.club.personal_data import PersonalData
from service.club.players import Players
from service.club.results.entry import ResultEntry
from service.games.cache.games import GameCache
from service.games.cache.notifier import StreamNotifier
from service.games.commands.bots import Bots
from service.games.commands.creation import GameCreator
from service.games.commands.runner import CommandRunner
from service.games.feed.pages import Feed
from service.games.feed.streams import FeedStreams
from service.games.feed.wording import RecentEvents
from service.games.queries.streams import EventStreams
from service.games.reviews.ahead import ReviewsAhead
from service.games.reviews.reviews import Reviews
from service.http.uploads import Uploads
from service.importing.bulk import BulkImporter
from service.invitations.invitations import Invitations
from service.observe.counters import Counters
from service.observe.metrics import Metrics
from service.problems import Problem
from service.settings import Settings
from service.store.appender import Appender
from service.store.database import Database
from service.store.readiness import Readiness
from service.webhooks.sender import WebhookSender
from service.webhooks.webhooks import Webhooks
from service.workers import WorkerPool


class Runtime:
    """A route's handler gets any of these by naming it: `database: NamedDependency[Database]`."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.counters = Counters()
        self.metrics = Metrics(self.counters)
        self.database = Database(settings.database_url, settings.pool_size, settings.database_timeout_s)
        self.appender = Appender(self.database, self.counters)
        self.readiness = Readiness(self.database, self.counters)
        self.workers = WorkerPool(settings)
        self.uploads = Uploads()
        self.card_sets = CardSets(self.database)
        self.games = GameCache(
            self.database, self.card_sets, self.workers, settings.cache_mb * 10**6, settings.cached_games
        )
        rates = RateLimits(settings.key_rate_per_s, settings.token_rate_per_s)
        self.authenticator = Authenticator(self.database, rates, self.games.tokens_of)
        self.signing_keys = SigningKeys(self.database, settings.signing_passphrase)
        self.notifier = StreamNotifier(self.database, self.counters, settings.max_streams)
        self.streams = EventStreams(self.database, self.games, self.authenticator, self.notifier, settings.heartbeat_s)
        recent = RecentEvents()
        self.feed = Feed(self.database, self.card_sets, self.games, recent)
        self.feed_streams = FeedStreams(
            self.database, self.feed, self.authenticator, self.notifier, self.counters, settings.heartbeat_s
        )
        self.webhook_sender = WebhookSender(self.database, self.feed, self.counters, settings)
        self.webhooks = Webhooks(self.database, self.feed, self.webhook_sender, settings)
        self.commands = CommandRunner(self.database, self.games, self.appender, self.notifier, recent, self.counters)
        self.creator = GameCreator(self.database, self.games, self.card_sets, self.appender, self.commands)
        self.invitations = Invitations(self.database, self.games, self.card_sets, settings.wrong_codes_per_minute)
        self.bots = Bots(
            self.database,
            self.games,
            self.commands,
            self.workers,
            pace_s=settings.bot_pace_s,
            undo_wait_s=settings.bot_undo_wait_s,
        )
        self.reviews = Reviews(self.database, self.games, self.workers)
        self.reviews_ahead = ReviewsAhead(
            self.database, self.reviews, self.counters, settings.review_share / settings.workers
        )
        self.players = Players(self.database, self.workers, self.authenticator.players)
        self.personal_data = PersonalData(self.database, self.games, self.workers, self.authenticator)
        self.results = ResultEntry(self.database, self.workers, self.card_sets)
        self.importer = BulkImporter(self.database, self.card_sets, self.workers)
        self.analytics = Analytics(settings, self.database, self.workers)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            await self.database.open()
            stack.push_async_callback(self.database.close)
            stack.push_async_callback(self.appender.close)
            stack.push_async_callback(self.workers.close)
            stack.push_async_callback(self.reviews.close)
            stack.callback(self.notifier.close)
            with suppress(Problem):  # a worker may start during an outage; `serve` has then added them already
                await self.card_sets.add_starters()
            yield
