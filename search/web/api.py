"""The JSON API."""

from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Query

from swkeys.search.documents import Documents
from swkeys.search.request import DocumentRequest, SearchRequest, SuggestRequest
from swkeys.search.results import Coverage, DocumentView, FacetValue, Results
from swkeys.search.searcher import Searcher


@dataclass(frozen=True)
class Problem:
    """Why a request failed, and what to do about it."""

    error: str


_PROBLEMS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Problem, "description": "400: a bad request. 404: no such index or document."},
    "5XX": {"model": Problem, "description": "502: the cluster refused. 503: it can't be reached."},
}


def api_routes(searcher: Searcher, documents: Documents) -> APIRouter:
    routes = APIRouter(prefix="/api", responses=_PROBLEMS, generate_unique_id_function=lambda r: r.name)

    @routes.get("/search")
    def search(request: Annotated[SearchRequest, Query()]) -> Results:
        """One page of hits, with facets."""
        return searcher.search(request)

    @routes.get("/suggest")
    def suggest(request: Annotated[SuggestRequest, Query()]) -> list[FacetValue]:
        """The commonest keywords with a word that begins with `q`."""
        return searcher.suggest(request)

    @routes.get("/document")
    def document(request: Annotated[DocumentRequest, Query()]) -> DocumentView:
        """One document, with its graph, its keywords' signals and related documents."""
        return documents.view(request)

    @routes.get("/indices")
    def indices() -> list[Coverage]:
        """The indices that can be searched, and how much of each is tagged."""
        return [searcher.coverage(name) for name in searcher.indices.names()]

    return routes
