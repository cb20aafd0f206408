import json
import random
import re
from dataclasses import replace
from pathlib import Path

import pytest

from swkeys.cluster.connection import Cluster
from swkeys.search.errors import InvalidRequest
from swkeys.search.query.bodies import query_body
from swkeys.search.request import SearchRequest
from swkeys.search.searcher import Searcher
from tests.search.library import create, ids, tagged
from tests.support.proxy import Proxy
from tests.support.waiting import wait_until

FIELDS = ["title", "text"]
# The query, the text that it matches, and the tag that it has to reach.
CASES = [
    ("Solar Panels", "solar panels", "solar panel"),
    ("cheap NODE.JS hosting", "node.js", "node.js"),
    ("donors", "donors", "donor"),
    ("東京の電気自動車", "電気自動車", "電気自動車"),
]


@pytest.fixture(scope="module")
def rivals(module_cluster, library):
    documents = {}
    for _, text, tag in CASES:
        documents[f"untagged {tag}"] = {"title": "", "text": text}
        documents[f"weak {tag}"] = tagged("", text, {tag: 0.1})
        documents[f"strong {tag}"] = tagged("", text, {tag: 0.9})
    return create(module_cluster, f"{library}-rivals", documents)


@pytest.mark.parametrize(("query", "tag"), [(query, tag) for query, _, tag in CASES])
def test_query_words_boost_through_the_weights(search, module_cluster, rivals, query, tag):
    expected = [f"{kind} {tag}" for kind in ("strong", "weak", "untagged")]
    assert [hit.id for hit in search(query, rivals).hits] == expected
    assert [hit.id for hit in search(query, rivals, boost=False).hits] == expected[::-1]
    reply = module_cluster.request("POST", f"/{rivals}/_search", query_body(query, FIELDS))
    assert [hit["_id"] for hit in reply["hits"]["hits"]] == expected


def test_the_top_hits_lift_documents_on_a_questions_topic(search, module_cluster, library):
    question = "where would tourists see wild jaguar cubs"
    documents = {
        "car": tagged("", "A jaguar needs new tyres.", {}),
        "cat": {"title": "", "text": "A jaguar hunts in rainforest rivers."},
        "best": tagged("Jaguar", "The jaguar of the rainforest.", {"rainforest": 0.8}),
        "unmatched": tagged("", "Rain in the rainforest.", {"rainforest": 0.9}),
    }
    name = create(module_cluster, f"{library}-topics", documents)
    assert ids(search(question, name, boost=False)) == ["best", "car", "cat"]
    boosted = search(question, name)
    assert ids(boosted) == ["best", "cat", "car"]

    extended = Searcher(module_cluster).extend({"query": {"match": {"text": question}}}, name)
    hits = module_cluster.request("POST", f"/{name}/_search", extended)["hits"]["hits"]
    assert [hit["_id"] for hit in hits] == ["best", "cat", "car"]

    def send(**arguments):
        body = query_body(question, FIELDS, **arguments)
        return module_cluster.request("POST", f"/{name}/_search", body)["hits"]["hits"]

    by_hand = send(top_hits=send(boost=False))
    assert {hit["_id"]: hit["_score"] for hit in by_hand} == pytest.approx(
        {h.id: h.score for h in boosted.hits}
    )


def test_a_short_query_takes_one_search(module_cluster, library):
    sent = []
    with Proxy(module_cluster.settings.url, lambda r, forward: sent.append(r.path) or forward(r)) as proxy:
        searcher = Searcher(Cluster(replace(module_cluster.settings, url=proxy.url)))

        def takes_one_search():  # The first few also learn about the index.
            sent.clear()
            total = searcher.search(SearchRequest(index=library, q="harbour ships")).total
            return (sent.count(f"/{library}/_search"), total) == (1, 25)

        wait_until(takes_one_search)


def test_a_chosen_keyword_orders_by_its_weight(search):
    assert ids(search(keyword=["solar panel"])) == ["farm", "essay", "prices"]


def test_the_query_body_follows_the_target_and_rejects_slips():
    body = json.dumps(query_body("node.js", FIELDS, target="tags", keyword=["c++"]))
    assert "tags.weights.node%2Ejs" in body
    assert "swkeys" not in body
    with pytest.raises(InvalidRequest, match="list of the text fields"):
        query_body("x", "text")
    with pytest.raises(InvalidRequest, match="keywords"):
        query_body("x", FIELDS, keywords=["c++"])


def test_the_manuals_raw_queries_work(module_cluster, library):
    manual = (Path(__file__).parents[2] / "docs/how-to/search.md").read_text()
    facet, boost = (
        module_cluster.request("POST", f"/{library}/_search", body.encode())
        for body in re.findall(r"```json\n(.*?)```", manual, re.DOTALL)
    )
    assert facet["aggregations"]["keywords"]["buckets"][0]["doc_count"] == 2
    assert boost["hits"]["hits"][0]["_id"] == "farm"


def test_one_body_gives_what_the_searcher_gives(module_cluster, library):
    request = SearchRequest(index=library, q="solar", keyword=["farm", "price"], match="any")
    searcher = Searcher(module_cluster)
    reply = module_cluster.request("POST", f"/{library}/_search", searcher.query_body(request))
    assert [hit["_id"] for hit in reply["hits"]["hits"]] == ids(searcher.search(request))
    assert reply["hits"]["total"]["value"] == 2
    assert reply["aggregations"]["keywords"]["buckets"][0]["doc_count"] == 3


def test_pages_of_a_reordered_question_hold_each_hit_once(search, module_cluster, library):
    words = ["tide", "harbour", "anchor", "ferry", "storm", "cargo", "pilot"]
    documents = {str(n): {"text": " ".join(random.Random(n).choices(words, k=6))} for n in range(55)}
    name = create(module_cluster, f"{library}-paged", documents, shards=2)
    question = "which ferry left harbour before storm and tide"
    paged = [key for page in range(1, 6) for key in ids(search(question, name, size=12, page=page))]
    plain = ids(search(question, name, size=60, boost=False))
    assert paged == ids(search(question, name, size=60)) != plain
    assert sorted(paged) == sorted(plain)
