"""The HTML pages."""

import re
from typing import Annotated, Any

import jinja2
from fastapi import APIRouter, Query, Request
from fastapi.responses import HTMLResponse
from markupsafe import Markup, escape

from swkeys.search.documents import Documents
from swkeys.search.graph.drawing import graph_svg
from swkeys.search.request import DocumentRequest, SearchRequest
from swkeys.search.searcher import Searcher
from swkeys.search.text.highlight import Highlighter
from swkeys.search.web.links import Links

_KANA = re.compile("[ぁ-ヺ]")


def _language(text: str) -> Markup:
    """Without it, browsers draw kanji in Chinese forms and screen readers misread them."""
    return Markup(' lang="ja"' if _KANA.search(text, 0, 500) else "")


def _with_code(description: str) -> Markup:
    return Markup(re.sub("`(.+?)`", r"<code>\1</code>", str(escape(description))))


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("swkeys.search.web"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.filters |= {"number": "{:,}".format, "code": _with_code}
_TEMPLATES.globals["language"] = _language


def page(template: str, request: SearchRequest, status: int = 200, **values: Any) -> HTMLResponse:
    values |= {"request": request, "links": Links(request), "status": status}
    return HTMLResponse(_TEMPLATES.get_template(f"{template}.html").render(values), status)


def page_routes(searcher: Searcher, documents: Documents) -> APIRouter:
    routes = APIRouter(include_in_schema=False, default_response_class=HTMLResponse)

    @routes.api_route("/", methods=["GET", "HEAD"])
    def search(request: Annotated[SearchRequest, Query()]) -> HTMLResponse:
        index = searcher.indices.get(request.index)
        request = request.model_copy(update={"index": index.setup.name})
        return page(
            "search",
            request,
            results=searcher.search(request),
            coverage=searcher.coverage(index.setup.name),
            indices=searcher.indices.names(),
            highlighter=Highlighter.of(request, index.options.language),
        )

    @routes.get("/document")
    def document(request: Annotated[DocumentRequest, Query()]) -> HTMLResponse:
        index = searcher.indices.get(request.index)
        view = documents.view(request)
        tags = {tag.text for tag in view.document.keywords}
        return page(
            "document",
            SearchRequest(index=index.setup.name),
            view=view,
            tags=tags,
            text=Highlighter(tags, index.options.language).fragments(view.text),
            graph=Markup(graph_svg(view.explanation)) if view.explanation else "",
            indices=searcher.indices.names(),
        )

    @routes.get("/api")
    def reference(request: Request) -> HTMLResponse:
        return page("api", SearchRequest(), api=request.app.openapi())

    return routes
