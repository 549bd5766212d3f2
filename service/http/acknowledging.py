"""Holds back the answer to any write until the synchronous standby has what that answer rests on."""

from typing import Any

from litestar.types import ASGIApp

from service.http.requests import StrictRequest
from service.problems import Problem
from service.store.standby import confirmed

_READS = ("GET", "HEAD", "OPTIONS")


def confirm_writes(app: ASGIApp) -> ASGIApp:
    """Middleware of every route, so a new one need do nothing. A POST that stores nothing says `reads_only=True`."""

    async def serve(scope: Any, receive: Any, send: Any) -> None:
        if scope["method"] in _READS or scope["route_handler"].opt.get("reads_only"):
            return await app(scope, receive, send)
        confirmed.set(False)
        failure: Problem | None = None

        async def sending(message: Any) -> None:
            nonlocal failure
            status = None if confirmed.get() else message.get("status")
            # To the retry of a deletion, "not found" says that it is done.
            if status and (status < 400 or (status in (404, 409, 410) and scope["method"] == "DELETE")):
                try:
                    await scope["app"].state.database.confirm()
                except Problem as problem:
                    failure = problem
            if failure is None:
                await send(message)

        await app(scope, receive, sending)
        if failure is not None:
            # Not raised, since Litestar takes the answer to have begun.
            request = StrictRequest(scope, receive, send)
            response = request.route_handler.resolve_exception_handlers()[Exception](request, failure)
            await response.to_asgi_response(None, request)(scope, receive, send)

    return serve
