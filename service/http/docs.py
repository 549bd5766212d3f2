"""The OpenAPI document and its page, which loads nothing from the internet."""

from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from litestar import Litestar

from service.http.call import Call
from service.http.openapi import document
from service.http.reply import Reply
from service.http.route import route
from service.problems import Problem

TAG = "Operations"
_PAGE = b"""<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>tablelog API</title><link rel="icon" href="data:,"><link rel="stylesheet" href="/docs/swagger-ui.css">
<div id="api"></div><script src="/docs/swagger-ui-bundle.js"></script><script src="/docs/start.js"></script></html>
"""
_START = b'SwaggerUIBundle({url: "/openapi.json", dom_id: "#api", validatorUrl: null, defaultModelsExpandDepth: 0});'
_POLICY = b"default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'"
_ASSETS = {"swagger-ui.css": "text/css", "swagger-ui-bundle.js": "text/javascript", "start.js": "text/javascript"}


@cache
def _document(app: Litestar) -> bytes:
    handlers = (handler for each in app.routes for handler in getattr(each, "route_handlers", ()))
    operations = (handler.opt["operation"] for handler in handlers if "operation" in handler.opt)
    return document(each for each in operations if not each.path.startswith("/docs") and each.tag != "Console")


@cache
def _asset(name: str) -> bytes:
    if name == "start.js":
        return _START
    return Path(str(distribution("swagger-ui-py").locate_file(f"swagger_ui/static/{name}"))).read_bytes()


@route("GET", "/openapi.json", TAG, {200: dict}, public=True)
async def openapi_document(call: Call) -> Reply:
    """This document"""
    return Reply(200, _document(call.scope["litestar_app"]))


@route("GET", "/docs", TAG, {}, public=True)
async def docs_page(call: Call) -> Reply:
    return Reply(200, _PAGE, "text/html; charset=utf-8", [(b"content-security-policy", _POLICY)])


@route("GET", "/docs/{name}", TAG, {}, public=True)
async def docs_asset(call: Call) -> Reply:
    name = call.path("name")
    if name not in _ASSETS:
        raise Problem(404, "not_found", "There is no such file.")
    return Reply(200, _asset(name), f"{_ASSETS[name]}; charset=utf-8")


ROUTES = [openapi_document, docs_page, docs_asset]
