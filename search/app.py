"""The web application: its routes, its guards, and how it reports a failure."""

from collections.abc import Collection
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, PlainTextResponse
from fastapi.staticfiles import StaticFiles
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from swkeys.cluster.connection import Denied, NotFound, Unavailable
from swkeys.errors import SwkeysError
from swkeys.search.documents import Documents
from swkeys.search.errors import InvalidRequest, Missing
from swkeys.search.request import LONGEST_QUERY, SearchRequest
from swkeys.search.searcher import Searcher
from swkeys.search.web.api import api_routes
from swkeys.search.web.pages import page, page_routes

LOOPBACK = ("localhost", "127.0.0.1", "[::1]")

_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'self'; style-src-attr 'unsafe-inline'; base-uri 'none'; form-action 'self'; "
        b"frame-ancestors 'none'",
    ),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cross-origin-resource-policy", b"same-origin"),
]
_PROBLEMS: dict[type[Exception], tuple[int, str]] = {
    InvalidRequest: (400, "That search can't be made"),
    Missing: (404, "Not found"),
    NotFound: (404, "The index is gone"),
    Unavailable: (503, "Cluster unreachable"),
    Denied: (502, "The cluster denied access"),
    SwkeysError: (502, "The search failed"),
}


def create_app(searcher: Searcher, allowed_hosts: Collection[str] = ()) -> FastAPI:
    """An ASGI application. It answers to loopback names, and to `allowed_hosts`."""
    app = FastAPI(
        title="swkeys",
        description="Read-only faceted search over the indices that swkeys tags.",
        version=version("swkeys"),
        # FastAPI's own reference pages load their scripts from a CDN; /api takes their place.
        docs_url=None,
        redoc_url=None,
    )
    documents = Documents(searcher)
    app.include_router(page_routes(searcher, documents))
    app.include_router(api_routes(searcher, documents))
    app.mount("/static", StaticFiles(directory=Path(__file__).parent / "web" / "static", follow_symlink=True))
    for kind in (SwkeysError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, partial(_report, searcher))
    app.add_middleware(_Guard, hosts={host.lower() for host in (*LOOPBACK, *allowed_hosts)})
    return app


def _report(searcher: Searcher, request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        status, heading = error.status_code, error.detail
        message = "This site is read-only." if status == 405 else "There is no page at this address."
    else:
        status, heading = next((v for kind, v in _PROBLEMS.items() if isinstance(error, kind)), (400, ""))
        message = str(error)
    if "/api/" in request.url.path:
        return JSONResponse({"error": message}, status)
    indices: list[str] = []
    if status != 503:
        with suppress(SwkeysError):
            indices = searcher.indices.names()
    given = request.query_params
    index = "" if isinstance(error, Missing) and given.get("index") not in indices else given.get("index", "")
    kept = SearchRequest(index=index, q=given.get("q", "")[:LONGEST_QUERY])
    return page("problem", kept, status, heading=heading, message=message, indices=indices)


class _Guard:
    """Refuses unknown Host names: another site could otherwise point its own name here and read results."""

    def __init__(self, app: ASGIApp, hosts: Collection[str]) -> None:
        self._app, self._hosts = app, hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        app = self._app
        if scope["type"] == "http":
            host = Headers(scope=scope).get("host", "").lower()
            name, _, port = host.rpartition(":")
            if (name if port.isdigit() else host) not in self._hosts:
                refusal = "This server does not answer to that host name. Start it with --allow-host NAME."
                app = PlainTextResponse(refusal, 400)
        await app(scope, receive, with_headers)
