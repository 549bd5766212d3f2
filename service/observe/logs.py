"""One JSON object a line, on standard error.

An exception's message can quote a body, a name or a row, so only its type and its frames are written.
"""

import logging
import re
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

import msgspec
import psycopg

from projections.lake.folder import LakeUnavailable
from service.postgres.errors import PostgresUnavailable

MAX_FRAMES = 40
MAX_CAUSES = 5

request_id: ContextVar[bytes] = ContextVar("request_id", default=b"")
_OURS = ("service", "projections", "tablelog")
_CREDENTIAL = re.compile(r"tl[kt]_[\w-]+")


def log_config(level: str) -> dict[str, Any]:
    """For `logging.config.dictConfig`. Libraries are heard only when they warn."""
    quiet = "ERROR" if level == "error" else "WARNING"
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"json": {"()": JsonLines}},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
        "root": {"handlers": ["stderr"], "level": quiet},
        # The pool warns of every failed attempt to connect; an outage is logged once, with its cause.
        "loggers": {name: {"level": level.upper()} for name in _OURS} | {"psycopg.pool": {"level": "ERROR"}},
    }


class JsonLines(logging.Formatter):
    """`extra={"fields": {...}}` adds fields to a line."""

    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "logger": record.name,
            "pid": record.process,
            "message": _message(record),
        }
        if current := request_id.get():
            line["request_id"] = current.decode()
        line |= getattr(record, "fields", {})
        if record.exc_info and record.exc_info[1]:
            line["errors"] = _causes(record.exc_info[1])
        return _CREDENTIAL.sub("[hidden]", msgspec.json.encode(line).decode())


def describe(error: BaseException) -> str:
    """What can be said of an exception without quoting any data."""
    kind = type(error).__name__
    if isinstance(error, psycopg.Error) and error.sqlstate:
        return f"{kind} (SQLSTATE {error.sqlstate})"
    if isinstance(error, OSError) and error.strerror:
        return f"{kind}: {error.strerror}"
    return str(error) if isinstance(error, PostgresUnavailable | LakeUnavailable) else kind


def _message(record: logging.LogRecord) -> str:
    ours = record.name.partition(".")[0] in _OURS
    text = str(record.msg) if ours else str(record.msg).partition("\n")[0]  # asyncio's later lines hold reprs
    if not isinstance(record.args, tuple) or not record.args:
        return text

    def safe(value: object) -> object:
        if isinstance(value, BaseException):
            return describe(value)
        return value if ours or isinstance(value, int | float) else "…"

    try:
        return text % tuple(map(safe, record.args))
    except (TypeError, ValueError):
        return text


def _causes(error: BaseException) -> list[dict[str, Any]]:
    causes: list[dict[str, Any]] = []
    cause: BaseException | None = error
    while cause is not None and len(causes) < MAX_CAUSES:
        frames = [
            f"{frame.f_globals.get('__name__')}:{line} {frame.f_code.co_name}"
            for frame, line in traceback.walk_tb(cause.__traceback__)
        ]
        causes.append({"error": describe(cause), "frames": frames[-MAX_FRAMES:]})
        cause = cause.exceptions[0] if isinstance(cause, BaseExceptionGroup) else cause.__cause__ or cause.__context__
    return causes
