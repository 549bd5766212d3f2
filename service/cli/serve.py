import logging
import os
import resource
import signal
import socket
import sys
import tempfile
from contextlib import suppress
from typing import Any

import click
import uvicorn
from uvicorn.config import STARTUP_FAILURE
from uvicorn.supervisors import Multiprocess

from domain.registry import GAMES
from service.access.keys import ensure_admin_key
from service.app.lifetime import tune_garbage_collector
from service.cardsets.store import CardSets
from service.cli.session import F, cluster_option, confirm_writes, database, database_options
from service.observe.logs import log_config
from service.observe.metrics import FOLDER_VARIABLE
from service.settings import Settings
from service.store.database import run_with_database
from service.store.migrate import warn_unless_durable

GRACE_S = 20
KEEP_ALIVE_S = 75  # longer than a proxy's usual 60, so that it is never we who close a connection being reused
WORKER_HUNG_S = 30
MAX_OPEN_FILES = 65_536


def serve_options(command: F) -> F:
    workers = click.option("--workers", type=int, help="Server processes.  [default: 1]")
    port = click.option("--port", type=int, help="0 takes a free one.  [default: 8000]")
    host = click.option("--host", help="[default: 127.0.0.1]")
    return host(port(workers(cluster_option(database_options(command)))))


@click.command()
@serve_options
def serve(**flags: Any) -> None:
    """Migrate the database and serve. Each flag is also a setting, such as TABLELOG_PORT."""
    with database(schema="upgrade", **flags) as settings, listening(settings) as listener:
        if key := ensure_admin_key(settings.database_url, settings.admin_key):
            confirm_writes(settings)
            click.echo(f"Admin key, shown only this once: {key}")
        run_server(settings, listener)


def listening(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family, backlog=4096)
    except OSError as error:
        raise click.ClickException(
            f"Cannot listen on {settings.host} port {settings.port}: {error.strerror}."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def run_server(settings: Settings, listener: socket.socket, app: str = "service.app.factory:create_app") -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # for a server, a stop is the normal end
    os.environ.update(settings.as_environment())
    _allow_many_connections()
    tune_garbage_collector()  # already, since a fifth of loading the application would go on collections
    config = uvicorn.Config(
        app,
        factory=True,
        workers=settings.workers,
        loop="uvloop",
        http="service.http.protocol:BoundedProtocol",
        ws="none",
        lifespan="on",
        access_log=False,
        log_config=log_config(settings.log_level),
        server_header=False,
        proxy_headers=bool(settings.proxies),
        forwarded_allow_ips=settings.proxies,
        backlog=4096,
        timeout_graceful_shutdown=GRACE_S,
        timeout_lame_duck=settings.drain_s,
        timeout_keep_alive=KEEP_ALIVE_S,
        timeout_worker_healthcheck=WORKER_HUNG_S,
    )
    warn_unless_durable(settings.database_url)
    for game in GAMES.installed:
        if game.failure:
            logging.getLogger(__name__).error(game.failure_in_full)
    run_with_database(settings.database_url, lambda store: CardSets(store).add_starters(), settings.database_timeout_s)
    click.echo(f"tablelog is at {address(listener)} (API reference: {address(listener)}/docs)")
    if settings.workers > 1:
        _run_workers(config, listener)
        return
    server = uvicorn.Server(config)
    try:
        server.run([listener])
    except KeyboardInterrupt:  # uvicorn raises the signal again once it has drained
        return
    if not server.started:
        raise click.ClickException("The server did not start.")


def _run_workers(config: uvicorn.Config, listener: socket.socket) -> None:
    with tempfile.TemporaryDirectory(prefix="tablelog-metrics-") as folder:
        os.environ[FOLDER_VARIABLE] = folder
        on_hangup = signal.getsignal(signal.SIGHUP)
        workers = _Workers(config, sockets=[listener])
        signal.signal(signal.SIGHUP, on_hangup)  # uvicorn's own would restart the workers, with no terminal
        workers.run()
    if any(worker.exitcode == STARTUP_FAILURE for worker in workers.processes):
        raise click.ClickException("A worker did not start.")


class _Workers(Multiprocess):
    def terminate_all(self) -> None:
        for listener in self.sockets:
            listener.close()  # or callers would queue at our copy of it, to be answered by nobody
        super().terminate_all()


def _allow_many_connections() -> None:
    """The usual soft limit, 1,024 open files, is fewer than the streams that a worker can hold."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = MAX_OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, MAX_OPEN_FILES)
    if soft != resource.RLIM_INFINITY and soft < wanted:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
