"""Clusters that need nodes of their own: with the k-NN plugin, and with a remote store."""

import os
import shutil

import pytest

from swkeys.cli.local.servers import OPENSEARCH_VERSION, opensearch
from swkeys.cluster.connection import Cluster
from swkeys.cluster.reading.indices import describe
from swkeys.errors import SwkeysError
from tests.faults.audit import audit
from tests.faults.rig import servers
from tests.faults.writer import MAPPING, Writer
from tests.ingest.helpers import SOLAR, create, put, raw, setup, tag, tags, wait_until_idle
from tests.support.commands import swkeys_process
from tests.support.maven import cached, unpack
from tests.support.waiting import wait_until

pytestmark = pytest.mark.skipif(not os.environ.get("SWKEYS_TEST_SPECIAL"), reason="make test-servers runs it")

VECTOR = {"type": "knn_vector", "dimension": 3, "method": {"name": "hnsw", "engine": "lucene"}}


def with_knn(plain):
    def build(home):
        shutil.copytree(plain, home)
        unpack(f"org.opensearch.plugin:opensearch-knn:{OPENSEARCH_VERSION}.0.0:zip", home / "plugins/knn")

    return cached(f"opensearch-{OPENSEARCH_VERSION}-knn", build)


def test_a_knn_index_is_refused_unless_it_stores_its_vectors():
    source = b'{"text":"%s","vector":[1.10,0.123456789012,3]}' % SOLAR.encode()
    with opensearch(extend=with_knn) as node:
        cluster = node.cluster
        for name, settings in (("derived", {}), ("stored", {"knn.derived_source.enabled": False})):
            create(cluster, name, mappings={"properties": {"vector": VECTOR}}, knn=True, **settings)
            put(cluster, name, {"1": source})
        with pytest.raises(SwkeysError, match="leaves vectors out"):
            setup(cluster, "derived")
        tag(cluster, "stored")
        assert tags(cluster, "stored", "1")["terms"][0] == "solar panel"
        assert raw(cluster, "stored", "1").startswith(source[:-1])
        nearest = {"query": {"knn": {"vector": {"vector": [1, 0, 3], "k": 1}}}}
        assert cluster.request("POST", "/stored/_search", nearest)["hits"]["hits"][0]["_id"] == "1"


def remote_store(repository):
    uses = {f"node.attr.remote_store.{kind}.repository": "store" for kind in ("segment", "translog", "state")}
    return uses | {
        "node.attr.remote_store.repository.store.type": "fs",
        "node.attr.remote_store.repository.store.settings.location": str(repository / "store"),
    }


def test_a_remote_store_index_with_a_replica():
    with servers(heap="384m", further_settings=remote_store) as own:
        cluster = Cluster(own.first.url)
        create(cluster, "articles", shards=2, mappings=MAPPING, number_of_replicas=1)
        cluster.request("GET", "/_cluster/health", params={"wait_for_status": "green"})
        assert describe(cluster, "articles")[0].setting("remote_store.enabled") == "true"
        writer = Writer(cluster, "articles", rate=500, seed=0)
        writer.add(50)
        assert tag(cluster, "articles", "title", "text").tagged == 50
        with swkeys_process("worker", "--concurrency", 1, cluster=cluster, broker=own.redis.url):
            with writer:
                wait_until(lambda: writer.writes > 1000)
            wait_until_idle(cluster, "articles")
        for copy in ("_primary", "_replica"):  # a replica follows through the store, a moment later
            wait_until(lambda copy=copy: not audit(writer, copy), f"every {copy} to be whole and tagged")
        assert not writer.rejected
