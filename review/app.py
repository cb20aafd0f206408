"""The review page and its JSON API as one web application."""

from collections.abc import Collection
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from swkeys.cluster.connection import ClusterError, Unavailable
from swkeys.errors import SwkeysError
from swkeys.ingest.extraction.process import start_in_advance
from swkeys.review.access import Access
from swkeys.review.api import api_routes
from swkeys.review.desks import Desks
from swkeys.review.errors import Conflict
from swkeys.review.index import ReviewedIndex
from swkeys.search.errors import Missing
from swkeys.serving import Guard

_STATIC = Path(__file__).parent / "static"
_STATUSES: dict[type[Exception], int] = {Missing: 404, Conflict: 409, Unavailable: 503, ClusterError: 502}


def create_app(
    index: ReviewedIndex, token: str, allowed_hosts: Collection[str] = (), *, across_aliases: bool = False
) -> FastAPI:
    """Returns the ASGI application. Its pages hold no data, and its API answers only to the token."""
    app = FastAPI(
        title="swkeys review",
        description="Corrects the tags of one index.",
        version=version("swkeys"),
        docs_url=None,  # FastAPI's own reference pages load their scripts from a CDN
        redoc_url=None,
    )
    app.include_router(api_routes())
    app.add_api_route("/", lambda: FileResponse(_STATIC / "index.html"), include_in_schema=False)
    for path, folder in (("/static", _STATIC), ("/search", str(files("swkeys.search.web") / "static"))):
        app.mount(path, StaticFiles(directory=folder, follow_symlink=True))
    for kind in (SwkeysError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _report)
    app.add_middleware(Access, token=token)
    app.add_middleware(Guard, hosts=allowed_hosts)
    start_in_advance(1)
    app.state.desks = Desks(index, across_aliases)
    return app


def _report(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"][1:])) or "The body"
        message = f"{where:.100}: {first['msg']}. /openapi.json describes the request."
        return JSONResponse({"error": message.encode(errors="replace").decode()}, 400)
    status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 400)
    return JSONResponse({"error": str(error)}, status)
