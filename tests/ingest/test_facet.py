"""`swkeys facet` on an index."""

import json
from collections import Counter

from swkeys.cluster.setups import load_setup
from tests.ingest.helpers import hits, many, put, tag


def test_it_counts_the_stored_tags_and_a_preview_writes_nothing(cluster, index, swkeys):
    put(cluster, index, many(30))
    tag(cluster, index)
    before, setup = hits(cluster, index), load_setup(cluster, index)
    counts = Counter(term for hit in before.values() for term in hit["_source"]["swkeys"]["terms"])

    report = json.loads(swkeys("facet", index, "--size", "1000", "--format", "json").stdout)
    assert (report["documents"], {row["tag"]: row["count"] for row in report["tags"]}) == (30, counts)

    commonest = report["tags"][0]["tag"]
    preview = json.loads(swkeys("facet", index, "--block", commonest, "--format", "json").stdout)
    assert commonest in preview["gone"]
    assert (hits(cluster, index), load_setup(cluster, index)) == (before, setup)
