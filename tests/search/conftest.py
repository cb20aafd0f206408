import re
from contextlib import contextmanager

import pytest

from swkeys.search.request import SearchRequest
from swkeys.search.searcher import Searcher
from tests.search.library import DOCUMENTS, create
from tests.support.commands import swkeys_process
from tests.support.waiting import wait_until


@pytest.fixture(scope="module")
def library(module_cluster, module_index):
    facets = ("desk", "published", "year")
    return create(module_cluster, module_index, DOCUMENTS, shards=2, display=("desk", "year"), facets=facets)


@pytest.fixture(scope="module")
def search(module_cluster, library):
    searcher = Searcher(module_cluster)
    return lambda q="", index=library, **more: searcher.search(SearchRequest(index=index, q=q, **more))


@pytest.fixture(scope="session")
def serving():
    @contextmanager
    def start(cluster, *arguments):
        with swkeys_process("serve", "--port", 0, *arguments, cluster=cluster) as server:
            wait_until(lambda: "Serving on" in server.log or not server.running, seconds=240)
            assert server.running, server.log
            yield re.search(r"Serving on (\S+)/", server.log)[1]
            assert "Traceback" not in server.log, server.log

    return start


@pytest.fixture(scope="module")
def site(serving, module_cluster, library):
    """The address of `swkeys serve`."""
    with serving(module_cluster) as address:
        yield address
