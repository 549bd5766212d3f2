import os
import socket
from typing import Any

import click
import uvicorn
from uvicorn.supervisors import Multiprocess

from service.access.keys import ensure_admin_key
from service.cli.session import F, database, database_options
from service.settings import Settings

GRACE_S = 20


def serve_options(command: F) -> F:
    workers = click.option("--workers", type=int, help="Server processes.  [default: 1]")
    port = click.option("--port", type=int, help="0 takes a free one.  [default: 8000]")
    host = click.option("--host", help="[default: 127.0.0.1]")
    return host(port(workers(database_options(command))))


@click.command()
@serve_options
def serve(**flags: Any) -> None:
    """Migrate the database and serve. Each flag is also a setting, such as TABLELOG_PORT."""
    with database(**flags) as settings, listening(settings) as listener:
        if key := ensure_admin_key(settings.database_url, settings.admin_key):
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


def run_server(settings: Settings, listener: socket.socket) -> None:
    os.environ.update(settings.as_environment())
    config = uvicorn.Config(
        "service.http.app:create_app",
        factory=True,
        workers=settings.workers,
        loop="uvloop",
        http="httptools",
        ws="none",
        lifespan="on",
        access_log=False,
        log_level="warning",
        server_header=False,
        proxy_headers=False,
        backlog=4096,
        timeout_graceful_shutdown=GRACE_S,
    )
    click.echo(f"tablelog is at {address(listener)} (API reference: {address(listener)}/docs)")
    if settings.workers > 1:
        Multiprocess(config, sockets=[listener]).run()
        return
    server = uvicorn.Server(config)
    try:
        server.run([listener])
    except KeyboardInterrupt:  # uvicorn raises the signal again once it has drained
        return
    if not server.started:
        raise click.ClickException("The server did not start.")
