"""The process that signs and posts deliveries. It reads a batch from each line of its input, and answers in a line."""

import asyncio
import hmac
import os
import signal
import socket
import sys
import time
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import aiohttp
import msgspec
from aiohttp.abc import ResolveResult
from yarl import URL

from service.webhooks.addresses import AddressRefused, check_addresses, checked_url
from service.webhooks.batches import Batch, Failure, Outcome

MAX_ANSWER_BYTES = 16_384  # a shorter answer is read, so that its connection can be used again
KEEPALIVE_S = 1.5  # less than common servers keep an idle connection for
LOOKUP_THREADS = 512  # so that slow name servers hold up only their own hosts


class PublicResolver(aiohttp.ThreadedResolver):
    """The client connects to the addresses that this gives, so a name cannot change between check and use."""

    def __init__(self, listed: list[str]) -> None:
        super().__init__()
        self._listed = listed

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        found = await super().resolve(host, port, family)
        check_addresses(host, [each["host"] for each in found], self._listed)
        return found


def signatures(secrets: list[bytes], message_id: str, timestamp: str, body: bytes) -> str:
    signed = f"{message_id}.{timestamp}.".encode() + body
    return " ".join("v1," + b64encode(hmac.digest(secret, signed, "sha256")).decode() for secret in secrets)


async def _post(session: aiohttp.ClientSession, url: URL, batch: Batch, message_id: str, body: bytes) -> int:
    timestamp, status = str(int(time.time())), 0
    headers = {
        "webhook-id": message_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": signatures(batch.secrets, message_id, timestamp, body),
    }
    with suppress(TimeoutError):
        async with (
            asyncio.timeout(batch.timeout_s),
            session.post(url, data=body, headers=headers, allow_redirects=False) as answer,
        ):
            status = answer.status
            if 0 < (answer.content_length or 0) <= MAX_ANSWER_BYTES:
                with suppress(aiohttp.ClientError):
                    await answer.read()
    if not status:
        raise TimeoutError
    return status


async def _deliver(session: aiohttp.ClientSession, batch: Batch) -> Outcome:
    delivered, stop_at = 0, min(batch.start_by, time.monotonic() + batch.for_s)
    try:
        url = checked_url(batch.url, batch.listed_hosts)
        for message_id, body in batch.messages:
            if time.monotonic() > stop_at:
                break
            status = await _post(session, url, batch, message_id, bytes(body))
            if not 200 <= status < 300:
                note = " Redirects are not followed." if 300 <= status < 400 else ""
                return Outcome(delivered, Failure("status", f"The receiver answered {status}.{note}", status))
            delivered += 1
    except (aiohttp.ClientError, OSError, ValueError) as error:
        return Outcome(delivered, _failure(error, batch))
    return Outcome(delivered)


def _failure(error: Exception, batch: Batch) -> Failure:
    """An error's own text may quote the receiver, so it is not passed on."""
    if isinstance(refusal := getattr(error, "os_error", error), AddressRefused):
        return Failure("address_refused", f"The URL was not called: {refusal}.")
    if isinstance(error, TimeoutError):
        return Failure("timeout", f"The receiver did not answer within {batch.timeout_s:g} s.")
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        return Failure("dns", "The host's name could not be resolved.")
    if isinstance(error, aiohttp.ClientSSLError):
        return Failure("tls", "The TLS handshake failed, or the certificate is not trusted.")
    return Failure("connection", "The connection failed, or what came back was not HTTP.")


def _session(listed: list[str]) -> aiohttp.ClientSession:
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(resolver=PublicResolver(listed), limit=0, keepalive_timeout=KEEPALIVE_S),
        headers={"content-type": "application/json", "user-agent": "tablelog"},
        skip_auto_headers=["accept", "accept-encoding"],
        cookie_jar=aiohttp.DummyCookieJar(),
        timeout=aiohttp.ClientTimeout(),
        auto_decompress=False,
        trust_env=False,
    )


async def _answer(session: aiohttp.ClientSession, number: int, batch: Batch) -> None:
    outcome = await _deliver(session, batch)
    with suppress(BrokenPipeError):
        os.write(sys.stdout.fileno(), msgspec.json.encode((number, outcome)) + b"\n")


async def _serve() -> None:
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(LOOKUP_THREADS))
    session = None
    async with asyncio.TaskGroup() as batches:
        while (line := await asyncio.to_thread(sys.stdin.buffer.readline)).endswith(b"\n"):
            number, batch = msgspec.json.decode(line, type=tuple[int, Batch])
            session = session or _session(batch.listed_hosts)
            batches.create_task(_answer(session, number, batch))
        os._exit(0)  # the server has gone, and another may take up its webhooks


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the server stops it
    if sys.platform == "win32":
        asyncio.run(_serve())
    else:
        import uvloop

        uvloop.run(_serve())
