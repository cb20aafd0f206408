"""The review API, and the commands beside it, on a real cluster."""

import csv
import io
import json
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from swkeys.cluster.connection import path_of
from swkeys.cluster.decisions.records import Event
from swkeys.cluster.setups import load_setup
from swkeys.cluster.state import State
from swkeys.errors import SwkeysError
from swkeys.ingest.decisions import purge_decisions
from swkeys.ingest.tag_first.tagger import IndexTagger
from swkeys.review.index import ReviewedIndex
from swkeys.review.quality import interval
from swkeys.search.documents import Documents
from swkeys.search.request import DocumentRequest
from swkeys.search.searcher import Searcher
from tests.ingest import helpers as h
from tests.review import desk
from tests.review.desk import Reviewer


@pytest.fixture(scope="module")
def shared(module_cluster, module_index):
    """Each test that uses it has documents of its own, and leaves the lists as they were."""
    return Reviewer(module_cluster, desk.create(module_cluster, module_index))


@pytest.fixture
def fresh(cluster, index):
    return Reviewer(cluster, desk.create(cluster, index))


def test_only_the_token_opens_it_and_no_other_site(shared):
    def status(path="/api/overview", **headers):
        return shared.http.get(
            path, headers={name.replace("_", "-"): v for name, v in headers.items()}
        ).status_code

    assert status() == status(origin="http://localhost") == status("/", authorization="") == 200
    assert status(origin="http://example.org") == status(sec_fetch_site="same-site") == 403
    assert status(host="example.org") == 400
    described = shared.http.get("/openapi.json").json()["paths"]
    assert "/api/decisions" in described
    for path, methods in described.items():
        for method in methods:
            assert (
                shared.http.request(method, path, headers={"Authorization": "Bearer wrong"}).status_code
                == 401
            )
    assert shared.http.post("/api/decisions", content=b" " * 1_000_001).status_code == 413


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({"id": "absent", "add": ["x"]}, 404, "no document absent"),
        ({"id": "garden-0", "routing": "other", "add": ["x"]}, 404, "routing other"),
        ({"id": "garden-0", "add": ["x"], "remove": ["X"]}, 400, "both added and removed"),
        ({"id": "garden-0", "add": [" "]}, 400, "add.0"),
        ({"id": "garden-0", "tags": ["x"]}, 400, "tags"),
        ({"id": "garden-0", "add": ["x"], "revision": "earlier"}, 409, "has changed"),
    ],
)
def test_a_bad_decision_names_its_cause(shared, body, status, cause):
    assert cause in shared.post("decisions", status, **body)["error"]
    assert "x" not in shared.terms("garden-0")


def test_a_decision_is_written_at_once_and_can_be_undone_and_redone(shared):
    before = shared.terms("printer-1")
    done = shared.post(
        "decisions", id="printer-1", remove=["printer"], add=["Invoices", "IT Desk"], name="Support"
    )
    assert {*shared.terms("printer-1")} == {*before, "invoice", "IT Desk"} - {"printer"}
    assert done["document"]["tags"][0]["reason"] == "Added by Support in review."
    assert "IT Desk" in [each["tag"] for each in shared.get("completions", q="de")]
    [event, *_] = shared.get("history")["events"]
    assert (event["key"], event["name"], event["document"]["id"]) == (done["event"], "Support", "printer-1")

    undone = shared.post("undo", event=done["event"])
    assert {*shared.terms("printer-1")} == {*before}
    shared.post("undo", 409, event=done["event"])
    shared.post("undo", event=undone["event"])
    assert "printer" not in shared.terms("printer-1")

    # A writer that tags first gets the decided tags, so that no worker has to write after it.
    action = {"_index": shared.name, "_id": "printer-1", "_source": desk.ticket("printer", 1)}
    [tagged] = IndexTagger(shared.name, shared.cluster).tag_actions([action])
    assert "IT Desk" in tagged["_source"]["swkeys"]["terms"]


def test_two_reviewers_at_once_lose_nothing(shared):
    other, shown = Reviewer(shared.cluster, shared.name), shared.terms("printer-2")
    with ThreadPoolExecutor(4) as pool:
        asked = [
            pool.submit(each.post, "decisions", id="printer-2", add=[f"tag {n}"])
            for n, each in enumerate([shared, other] * 2)
        ]
        blocks = [
            pool.submit(each.post, "tags", action="block", tags=[f"word {n}"])
            for n, each in enumerate([shared, other])
        ]
    assert all(future.result()["event"] for future in asked)
    assert {*shared.get("lists")["block"]} == {"word 0", "word 1"}
    for block in blocks:
        shared.post("undo", event=block.result()["event"])
    shared.post("decisions", id="printer-2", remove=["printer"])
    other.post("decisions", id="printer-2", keep=shown, confirm=True)  # as it was shown before all that
    assert {*shared.terms("printer-2")} == {*shown, "tag 0", "tag 1", "tag 2", "tag 3"} - {"printer"}
    queues = [{shown["id"] for shown in shared.get("queue", size=5)} for _ in range(2)]
    assert all(queues) and not queues[0] & queues[1] and "printer-2" not in queues[0] | queues[1]


def test_tags_are_renamed_merged_and_blocked_on_just_the_documents_shown(shared):
    before = {
        id_: {*hit["_source"]["swkeys"]["terms"]} for id_, hit in h.hits(shared.cluster, shared.name).items()
    }
    gardens, composts = shared.holders("garden"), shared.holders("compost")
    [listed] = [each for each in shared.get("tags", q="GARDEN")["tags"] if each["tag"] == "garden"]
    assert listed["count"] == len(gardens) and listed["examples"][0]["id"] in gardens
    merge = {"action": "merge", "tags": ["garden", "compost"], "to": "Yard"}
    assert shared.post("tags/preview", **merge)["documents"] == len(gardens | composts)
    events = [
        shared.post("tags", **merge),
        shared.post("tags", action="rename", tags=["Yard"], to="outdoors*"),
    ]
    assert shared.holders("outdoors*") == gardens | composts
    assert not shared.holders("garden")
    events.append(shared.post("tags", action="block", tags=["outdoors*"]))
    assert not shared.holders("outdoors*") and not shared.holders("garden")
    assert "is blocked" in shared.post("decisions", 400, id="garden-1", add=["garden"])["error"]
    for event in reversed(events):
        shared.post("undo", event=event["event"])
    h.backfill(
        shared.cluster, shared.name
    )  # the texts lack this subject's word, so only retagging finds them
    assert shared.holders("garden") == gardens and not any(shared.get("lists").values())
    assert all({*shared.terms(id_)} == before[id_] for id_ in ("invoice-0", "printer-0"))


def test_an_export_stays_text_and_opens_in_another_cluster(fresh, module_cluster, index, swkeys, tmp_path):
    fresh.post("decisions", id="invoice-1", add=["=1+1"], remove=["invoice"], name="@home")
    fresh.post("decisions", id="invoice-14", add=["only here"])
    fresh.post("tags", action="rename", tags=["printer"], to="printing")
    table = list(
        csv.DictReader(io.StringIO(fresh.http.get("/api/export?format=csv").content.decode("utf-8-sig")))
    )
    assert {("printer", ""), ("'=1+1", "'@home")} <= {(row["tag"], row["name"]) for row in table}
    swkeys("decisions", index, "--export", saved := tmp_path / "saved.jsonl")

    other = Reviewer(module_cluster, desk.create(module_cluster, f"{index}-other", each=3))
    assert "Line 1" in other.http.post("/api/import", content=b"list,id\n").json()["error"]
    content = b"\xef\xbb\xbf" + saved.read_bytes().replace(b"\n", b"\r\n\r\n")
    imported = other.http.post("/api/import", content=content).json()
    other.index.finish()
    assert (imported["entries"], imported["documents"], imported["skipped"]) == (1, 1, 1)
    assert "=1+1" in other.terms("invoice-1") and "printing" in other.terms("printer-0")
    assert other.http.post("/api/import", content=content).json()["event"] is None
    other.post("undo", event=imported["event"])
    assert "invoice" in other.terms("invoice-1") and "printer" in other.terms("printer-0")

    settings = json.loads(swkeys("settings", index, "--format", "json").stdout)
    assert (settings["top"], settings["renamed"], settings["decisions"]["person"]) == (
        10,
        {"printer": "printing"},
        2,
    )
    fresh.cluster.request("DELETE", path_of(index, "_doc", "invoice-14"))
    assert purge_decisions(fresh.cluster, load_setup(fresh.cluster, index)) == 1
    assert "only here" not in str(State(fresh.cluster).find(Event))


def test_corrections_help_similar_documents_and_leave_the_others_alone(fresh, index, swkeys):
    assert "nothing to learn" in fresh.post("learning/preview", 400)["error"]
    for number in range(10):
        fresh.post("decisions", id=f"invoice-{number}", add=["accounts team"], remove=["invoice"])
    others = {id_: fresh.terms(id_) for id_ in h.hits(fresh.cluster, index) if "invoice" not in id_}
    effect = fresh.post("learning/preview")
    assert effect["agreement_after"] > effect["agreement_before"] and 0 < effect["changed"] <= 5
    assert "invoice" in fresh.terms("invoice-14")

    applied = fresh.post("learning", key=effect["key"])
    h.backfill(fresh.cluster, index)
    assert fresh.holders("accounts team") == {f"invoice-{number}" for number in range(15)}
    assert not fresh.holders("invoice") and {id_: fresh.terms(id_) for id_ in others} == others
    view = Documents(Searcher(fresh.cluster)).view
    for id_, reason in (
        ("invoice-1", "Added by a person in review."),
        ("invoice-14", "Reviewers gave this tag"),
    ):
        assert reason in str(view(DocumentRequest(index=index, id=id_)))
    fresh.post("undo", event=applied["event"])
    h.backfill(fresh.cluster, index)
    assert "invoice" in fresh.terms("invoice-14") and "invoice" not in fresh.terms("invoice-1")

    alias = {"index": index, "alias": f"{index}-tenant", "filter": {"match": {"text": "invoice"}}}
    fresh.cluster.request("POST", "/_aliases", {"actions": [{"add": alias}]})
    assert "--across-aliases" in fresh.post("learning/preview", 400)["error"]
    with pytest.raises(SwkeysError, match="a part of"):
        ReviewedIndex(fresh.cluster, f"{index}-tenant")
    assert "Workers now tag" in swkeys("train", index, "--apply", "--across-aliases").stdout
    assert fresh.get("overview")["has_corrections"]


def test_only_documents_drawn_at_random_measure_the_quality(fresh):
    drawn = []
    for shown in fresh.get("queue", size=10):
        first, *rest = [tag["text"] for tag in shown["tags"]]
        fresh.post("decisions", id=shown["id"], remove=[first], keep=rest, confirm=True, drawn=shown["drawn"])
        drawn += [len(rest) + 1] if shown["drawn"] else []
    [figure] = fresh.get("quality")
    assert (figure["documents"], figure["share"]) == (2, pytest.approx(1 - 2 / sum(drawn)))
    assert figure["low"] < figure["share"] < figure["high"]


@pytest.mark.parametrize("documents", [5, 40])
def test_the_interval_holds_the_true_share_where_whole_documents_are_good_or_bad(documents):
    chance, held = random.Random(0), 0
    for _ in range(400):
        qualities = [chance.betavariate(1.4, 0.6) for _ in range(documents)]
        _, low, high = interval([(sum(chance.random() < q for _ in range(6)), 6) for q in qualities])
        held += low <= 0.7 <= high
    assert held >= 0.92 * 400
