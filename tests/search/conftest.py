import pytest

from swkeys.search.request import SearchRequest
from swkeys.search.searcher import Searcher
from tests.search.library import DOCUMENTS, create, served


@pytest.fixture(scope="module")
def library(module_cluster, module_index):
    facets = ("desk", "published", "year")
    return create(module_cluster, module_index, DOCUMENTS, shards=2, display=("desk", "year"), facets=facets)


@pytest.fixture(scope="module")
def search(module_cluster, library):
    searcher = Searcher(module_cluster)
    return lambda q="", index=library, **more: searcher.search(SearchRequest(index=index, q=q, **more))


@pytest.fixture(scope="module")
def site(module_cluster, library):
    with served(module_cluster) as address:
        yield address
