"""Noticing, at the socket, that Postgres has gone or hangs."""

import asyncio
import os
import select
import socket
from contextlib import suppress
from typing import Any

import psycopg


def has_hung_up(connection: psycopg.AsyncConnection[Any]) -> bool:
    """For an idle connection, to which the server says nothing but goodbye. It costs no round trip."""
    if connection.closed:
        return True
    poll = select.poll()
    poll.register(connection.fileno(), select.POLLIN)
    return bool(poll.poll(0))


def sever_after(connection: psycopg.AsyncConnection[Any], timeout_s: float) -> asyncio.TimerHandle:
    """Unless cancelled, make the query fail then. Cancelling its task instead would wait on the hung server."""
    return asyncio.get_running_loop().call_later(timeout_s, _sever, connection)


def _sever(connection: psycopg.AsyncConnection[Any]) -> None:
    with suppress(OSError, psycopg.Error), socket.socket(fileno=os.dup(connection.fileno())) as same:
        same.shutdown(socket.SHUT_RDWR)
