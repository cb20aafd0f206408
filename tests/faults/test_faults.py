"""Every fault once. `make test-faults` runs them many times over, on more writes."""

import json
import random

import pytest

from tests.faults import network_faults as network
from tests.faults import process_faults as process
from tests.faults.audit import audit
from tests.faults.rig import Trial, servers
from tests.faults.writer import Sent, Writer
from tests.support.prose import article

FAULTS = [
    network.too_many_requests,
    network.cut_connections,
    network.partly_failed_bulks,
    network.partly_failed_shards,
    network.late_writes,
    network.time_outs,
    process.repeat_and_delay_messages,
    process.restart_redis_empty,
    process.kill_pool_children,
    process.kill_workers,
    process.block_writes,
    process.restart_cluster,
    process.move_primaries_to_second_node,
    process.lose_the_primaries,
]


def test_nothing_is_lost_stale_or_altered_through_every_fault():
    with servers(heap="384m") as own, Trial(own, rate=80) as trial:
        for fault in FAULTS:
            print(fault.__name__, "over after {:.1f} s, tagging after {:.1f} s".format(*trial.suffer(fault)))
        assert trial.finish() == {}
        assert [writer.rejected for writer in trial.writers] == [[], []]
        assert (trial.owner.complaints, len(+trial.owner.done)) == ([], 4)
        assert trial.owner.audit_a_restored_snapshot() == {}
        trial.swkeys("status")
        assert all(trial.servers.redis.url.split(":")[2][:32] not in worker.log for worker in trial.workers)


@pytest.mark.parametrize("harm", ["lost", "altered", "revived", "stale"])
def test_the_audit_notices_each_harm(cluster, index, harm):
    cluster.request("PUT", f"/{index}", {"mappings": {"enabled": False}})
    writer = Writer(cluster, index, rate=0, seed=0)
    [name] = writer.add(1)
    if harm == "lost":
        cluster.request("DELETE", f"/{index}/_doc/{name}")
    elif harm == "revived":
        writer.ledger[name].source = None
    elif harm == "altered":
        cluster.request("POST", f"/{index}/_update/{name}", {"doc": {"swkeys": {}}})
    else:
        terms = ["of", "another", "text"]
        tags = f', "swkeys": {{"terms": {terms}, "w80": {terms}}}}}'.replace("'", '"')
        cluster.send("PUT", f"/{index}/_doc/{name}", (writer.ledger[name].source[:-1] + tags).encode())
    assert audit(writer) == {harm: [name]}


@pytest.mark.parametrize("flaw", [None, "a parent's tag", "a nested object's tag"])
def test_the_audit_notices_stale_tags_of_chunks(cluster, index, flaw):
    def tags(source, *inherited):
        terms = [source["text"].split()[1], *inherited]
        return {"terms": terms, "w80": terms, "parent_terms": inherited, "inherited": inherited}

    cluster.request("PUT", f"/{index}", {"mappings": {"enabled": False}})
    writer, chance = Writer(cluster, index, rate=0, seed=0), random.Random(0)
    sources = {name: article(chance) | {"page": "1", "parts": [article(chance)]} for name in "ab"}
    shared = "absent" if flaw == "a parent's tag" else sources["a"]["title"].removeprefix("The ")
    for name, source in sources.items():
        writer.ledger[name] = Sent(1, json.dumps(source))
        [part] = source["parts"]
        part["tags"] = tags({"text": "An absent word"} if flaw == "a nested object's tag" else part)
        cluster.request("PUT", f"/{index}/_doc/{name}", source | {"swkeys": tags(source, shared)})
    assert audit(writer) == ({"stale": ["a", "b"]} if flaw else {})
