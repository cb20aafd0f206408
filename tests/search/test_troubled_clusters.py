"""The site in front of a cluster that refuses, fails in part, or keeps its documents in a data stream."""

from dataclasses import replace

import pytest

from swkeys.cli.local.servers import opensearch
from swkeys.cluster.connection import Cluster, Unavailable
from swkeys.ingest.backfill import Backfill
from swkeys.ingest.setup import set_up
from swkeys.search.errors import Missing
from swkeys.search.request import SearchRequest
from swkeys.search.searcher import Searcher
from tests.search.library import DOCUMENTS, ESSAY, create, get, served, tagged
from tests.support.proxy import Proxy, Reply, pass_on
from tests.support.waiting import wait_until

PATHS = ("", "topics", "api/search", "api/topics", "api/suggest")


@pytest.fixture(scope="module")
def behind_a_proxy(module_cluster, library):
    with Proxy(module_cluster.settings.url) as proxy:
        address = proxy.url.replace("//", "//reader:hunter2@")
        with served(Cluster(replace(module_cluster.settings, url=address))) as site:
            yield site, proxy


@pytest.fixture
def site(behind_a_proxy):
    return behind_a_proxy[0]


@pytest.fixture
def proxy(behind_a_proxy):
    yield behind_a_proxy[1]
    behind_a_proxy[1].intercept = pass_on


@pytest.mark.parametrize(("status", "advice"), [(401, "SWKEYS_USER"), (403, "docs/reference/connecting.md")])
def test_a_refusal_names_its_fix_and_passes(site, proxy, library, status, advice):
    proxy.intercept = lambda *_: Reply.error(status, "security_exception", "no permissions")
    for path in PATHS:
        shown = str(get(f"{site}/{path}", 502, index=library, q="solar"))
        assert advice in shown
        assert "hunter2" not in shown
    proxy.intercept = pass_on
    assert get(f"{site}/api/search", index=library, q="solar")["total"] == 3


def test_a_shard_without_a_node_is_reported_and_never_half_counted(module_cluster, library):
    pattern = f"{library}-part"
    create(module_cluster, f"{pattern}-a", {"1": tagged("Tides", "Tide tables.", {"tide": 0.5})})
    module_cluster.request("POST", f"/{pattern}-a/_alias/{pattern}")
    with_a_hole = {"settings": {"routing.allocation.require._name": "nobody"}, "aliases": {pattern: {}}}
    searcher = Searcher(module_cluster, [pattern])
    assert searcher.search(SearchRequest(q="tide")).total == 1
    module_cluster.request("PUT", f"/{pattern}-c", with_a_hole, params={"wait_for_active_shards": 0})
    with pytest.raises(Unavailable):
        searcher.search(SearchRequest(q="tide"))
    module_cluster.request("DELETE", f"/{pattern}-c")


def test_a_reply_with_failed_shards_is_no_result(site, proxy, library):
    def fail_a_shard(request, forward):
        reply = forward(request)
        if request.path != f"/{library}/_search":
            return reply
        return Reply.of(reply.json() | {"_shards": {"total": 2, "successful": 1, "failed": 1}})

    proxy.intercept = fail_a_shard
    for path in PATHS:
        assert "Some shards" in str(get(f"{site}/{path}", 503, index=library, q="solar"))


def test_one_served_alias_can_go_without_the_others(module_cluster, library):
    alias = f"{library}-alias"
    module_cluster.request("POST", f"/{library}/_alias/{alias}")
    searcher = Searcher(module_cluster, [alias, library])
    assert searcher.indices.names() == [alias, library]
    module_cluster.request("DELETE", f"/{library}/_alias/{alias}")
    later = Searcher(module_cluster, [alias, library])
    for each in (searcher, later):
        assert each.search(SearchRequest(index=library, q="solar")).total == 3
        with pytest.raises(Missing, match=alias):
            each.search(SearchRequest(index=alias))


def test_documents_that_cant_be_tagged_are_counted_and_not_waited_for(site, module_cluster, library):
    unread = "ข้อความนี้เขียนเป็นภาษาไทยซึ่งไม่มีช่องว่างระหว่างคำ"
    name = create(module_cluster, f"{library}-failing", {"1": {"text": ESSAY}, "2": {"text": unread}})
    Backfill(module_cluster, name, processes=1).run()
    wait_until(lambda: "1 of 2 documents can't be tagged" in get(site, index=name))
    assert 'id="progress"' not in get(site, index=name)


@pytest.mark.full_distribution
def test_a_data_stream(site, module_cluster, library):
    name = f"{library}-stream"
    module_cluster.request("PUT", f"/_index_template/{name}", {"index_patterns": [name], "data_stream": {}})
    module_cluster.request("POST", f"/{name}/_doc?refresh=true", {"@timestamp": "2022-01-01", "text": "Fog."})
    for year in (2023, 2024):
        set_up(module_cluster, name, {}, fields=("title", "text"), facets=("@timestamp",))
        document = tagged(f"Tides of {year}", "Tide tables.", {"tide": 0.5, "moon": 0.4})
        module_cluster.request(
            "POST", f"/{name}/_doc?refresh=true", document | {"@timestamp": f"{year}-01-01"}
        )
        module_cluster.request("POST", f"/{name}/_rollover")
    hits = get(f"{site}/api/search", index=name, q="tabels", sort="@timestamp:desc")["hits"]
    assert [hit["title"] for hit in hits] == ["Tides of 2024", "Tides of 2023"]
    assert "Tides of 2023" in get(f"{site}/document", index=name, id=hits[1]["id"], source=hits[1]["index"])
    assert "1 result" in get(site, index=name, filter="@timestamp:2023")
    assert "moon" in get(f"{site}/topics", index=name)


def test_topics_of_an_untagged_index_say_that_it_is_untagged(site, module_cluster, library):
    name = create(module_cluster, f"{library}-untagged", {"1": {"text": ESSAY}})
    assert "have not been tagged yet" in get(f"{site}/topics", index=name)


def test_a_cluster_that_forbids_expensive_queries_is_still_searched():
    with opensearch(settings={"search.allow_expensive_queries": False}) as node:
        create(node.cluster, "library", DOCUMENTS, facets=("published",))
        with served(node.cluster) as site:
            assert "allow_expensive_queries off" in get(site, q="solar panels", within="inv")
            for q, more in (
                ("turbine", {}),
                ("turbnie", {}),
                ("turb", {"partial": True}),
                ("wnd turbine", {}),
            ):
                assert get(f"{site}/api/search", q=q, **more)["total"] == 1, q
            for path in (*PATHS, "trends"):
                assert get(f"{site}/{path}", q="sol")
