"""The OpenAPI document and its page, which loads nothing from the internet."""

import asyncio
from importlib.metadata import distribution
from typing import Any

from litestar import MediaType, Response, Router, get
from litestar.di import NamedDependency
from litestar.params import FromPath
from litestar.response import File

from service.http.openapi import document
from service.http.operations import operations
from service.http.requests import StrictRequest
from service.problems import Problem
from service.workers import WorkerPool

_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>tablelog API</title><link rel="icon" href="data:,"><link rel="stylesheet" href="/docs/swagger-ui.css">
<div id="api"></div><script src="/docs/swagger-ui-bundle.js"></script><script src="/docs/start.js"></script>
</html>
"""
_START = 'SwaggerUIBundle({url: "/openapi.json", dom_id: "#api", validatorUrl: null, defaultModelsExpandDepth: 0});'
_POLICY = "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'"
_SWAGGER_FILES = {"swagger-ui.css": "text/css", "swagger-ui-bundle.js": "text/javascript"}


def _build_document(is_open: bool) -> bytes:
    from service.http.routes import ROUTERS  # which has this module's too

    return document(operations(Router("/", route_handlers=ROUTERS)), is_open=is_open)


@get("/openapi.json", opt={"produces": (dict,)})
async def openapi_document(request: StrictRequest, workers: NamedDependency[WorkerPool]) -> Response[bytes]:
    """This document"""
    return await _document(request, workers, is_open=False)


@get("/openapi-open.json", opt={"produces": (dict,)})
async def open_openapi_document(request: StrictRequest, workers: NamedDependency[WorkerPool]) -> Response[bytes]:
    """This document, for clients that parse their answers

    Generate a Python client from it. It has stand-ins for unknown games, moves and facts, and gives files as bytes.
    """
    return await _document(request, workers, is_open=True)


async def _document(request: StrictRequest, workers: WorkerPool, *, is_open: bool) -> Response[bytes]:
    built: dict[bool, bytes] = request.app.state.setdefault("openapi", {})
    async with request.app.state.setdefault("openapi_lock", asyncio.Lock()):  # it needs no key, so build it only once
        if is_open not in built:
            built[is_open] = await workers.run("openapi", _build_document, is_open)
    return Response(built[is_open], media_type=MediaType.JSON)


@get("/docs", media_type=MediaType.HTML, response_headers={"content-security-policy": _POLICY}, include_in_schema=False)
async def docs_page() -> str:
    return _PAGE


@get("/docs/{name:str}", include_in_schema=False)
async def docs_asset(name: FromPath[str]) -> Response[Any]:
    """Two files of a package's folder. Litestar's static router would serve all of it."""
    if name == "start.js":
        return Response(_START, media_type="text/javascript")
    if name not in _SWAGGER_FILES:
        raise Problem(404, "not_found", "There is no such file.")
    path = str(distribution("swagger-ui-py").locate_file(f"swagger_ui/static/{name}"))
    return File(path, filename=name, media_type=_SWAGGER_FILES[name], content_disposition_type="inline")


ROUTER = Router(
    "/", route_handlers=[openapi_document, open_openapi_document, docs_page, docs_asset], tags=["Operations"]
)
