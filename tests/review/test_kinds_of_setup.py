"""Review with a path as the target, with a vocabulary, of chunks, and of several tag fields."""

import pytest

from swkeys.cluster.decisions import count_decisions
from swkeys.cluster.setups import load_setup
from swkeys.cluster.state import State
from swkeys.cluster.tags import value_at
from swkeys.ingest.forget import forget
from swkeys.ingest.reindex.run import Reindex
from swkeys.search.request import SearchRequest
from swkeys.search.searcher import Searcher
from tests.ingest import helpers as h
from tests.review import desk
from tests.review.desk import Reviewer

PLAIN = "It has to be cleaned twice a year."


def tickets(cluster, index, each=5, **more):
    h.create(cluster, index)
    topics = ("printer", "garden")
    h.put(cluster, index, {f"{t}-{n}": desk.ticket(t, n) | more for t in topics for n in range(each)})


def stored(cluster, index, id_, path):
    return value_at(h.get(cluster, index, id_)["_source"], path)


def texts(document):
    return [tag["text"] for tag in document["tags"]]


def test_a_target_inside_an_object_of_the_owners(cluster, index):
    tickets(cluster, index, metadata={"team": "north"})
    h.tag(cluster, index, "title", "text", target="metadata.tags")
    reviewer = Reviewer(cluster, index)
    [shown] = reviewer.get("queue", size=1)
    first, *rest = texts(shown)
    reply = reviewer.post("decisions", id=shown["id"], remove=[first], add=["urgent"], confirm=True)
    assert texts(reply["document"]) == ["urgent", *rest] and not reply["note"]
    reviewer.post("tags", action="rename", tags=["urgent"], to="soon")
    assert stored(cluster, index, shown["id"], "metadata.tags.terms") == ["soon", *rest]
    assert stored(cluster, index, shown["id"], "metadata.team") == "north"
    assert [(each["tag"], each["count"]) for each in reviewer.get("tags", q="soo")["tags"]] == [("soon", 1)]
    assert reviewer.post("learning/preview")["learned_from"] == 1


def test_a_renamed_label_keeps_its_id_and_its_place(cluster, index, swkeys, tmp_path):
    (tmp_path / "kinds.csv").write_text("id,label,broader\nk1,devices,\nk2,printer,k1\nk3,garden,\n")
    tickets(cluster, index)
    swkeys("setup", index, "--field", "text", "--vocabulary", tmp_path / "kinds.csv")
    h.backfill(cluster, index)
    reviewer = Reviewer(cluster, index)
    reviewer.post("tags", action="rename", tags=["printer"], to="copiers")
    reviewer.post("tags", action="rename", tags=["devices"], to="hardware")
    assert [(each["tag"], each["count"]) for each in reviewer.get("completions", q="ha")] == [("hardware", 0)]
    reviewer.post("decisions", id="garden-0", add=["k2"], remove=["garden"])
    for id_ in ("printer-0", "garden-0"):
        tags = h.tags(cluster, index, id_)
        assert (tags["terms"], tags["concepts"], tags["broader"]) == (
            ["copiers"],
            ["k2"],
            ["copiers", "hardware"],
        )
    found = Searcher(cluster, [index]).search(SearchRequest(index=index, q="printer"))
    assert "garden-0" in [hit.id for hit in found.hits]


def test_a_chunk_keeps_what_was_decided_about_its_parents_tags(cluster, index):
    def chunks(*bodies):
        return {str(n): {"text": text, "page": "a"} for n, text in enumerate(bodies)}

    h.create(cluster, index)
    h.put(cluster, index, chunks(h.SOLAR, PLAIN, f"{PLAIN} Use water."))
    h.tag(cluster, index, parent_field="page")
    reviewer = Reviewer(cluster, index)
    shown = reviewer.get("document", id="1")
    assert [tag["is_inherited"] for tag in shown["tags"] if tag["text"] == "solar panel"] == [True]
    reviewer.post("decisions", id="1", remove=["solar panel"])
    reviewer.post("tags", action="rename", tags=["solar panel"], to="pv")
    assert reviewer.holders("pv") == {"0", "2"}
    assert "pv" in texts(next(each for each in reviewer.get("queue") if each["id"] == "2"))

    confirmed = texts(reviewer.post("decisions", id="2", confirm=True)["document"])
    h.put(cluster, index, {"0": chunks(h.CORAL)["0"]})
    h.poll_until_idle(h.poller_with_worker(cluster), index)
    assert reviewer.holders("coral reef") == {"0", "1"} and reviewer.terms("2") == confirmed


@pytest.fixture
def two_fields(cluster, index, swkeys):
    tickets(cluster, index, each=8)
    h.setup(cluster, index, "title", "text")
    swkeys("setup", index, "--target", "brief", "--top", 4)
    h.backfill(cluster, index)
    return Reviewer(cluster, index), Reviewer(cluster, index, "brief")


def test_each_tag_field_has_its_own_decisions_lists_and_corrections(cluster, index, two_fields, swkeys):
    def both(id_):
        return [stored(cluster, index, id_, f"{target}.terms") for target in ("swkeys", "brief")]

    (first, brief), before = two_fields, both("printer-7")
    assert brief.get("overview")["targets"] == ["swkeys", "brief"]
    unknown = first.http.get("/api/overview", headers={"Tag-Field": "other"})
    assert unknown.status_code == 400 and "It has swkeys, brief" in unknown.text
    first.post("decisions", id="printer-0", add=["urgent"])
    for number in range(5):
        brief.post("decisions", id=f"printer-{number}", add=["hardware"])
    renamed = brief.post("tags", action="rename", tags=["printer"], to="copier")
    assert [{"urgent", "hardware", "copier"} & {*terms} for terms in both("printer-0")] == [
        {"urgent"},
        {"hardware", "copier"},
    ]
    assert [len(each.get("history")["events"]) for each in two_fields] == [1, 6]
    first.post("undo", 404, event=renamed["event"])

    brief.post("learning", key=brief.post("learning/preview")["key"])
    h.put(cluster, index, {"printer-0": desk.ticket("printer", 0)})
    h.delete(cluster, index, "printer-1")
    h.backfill(cluster, index)
    assert both("printer-7")[0] == before[0] and "hardware" in both("printer-7")[1]
    assert [terms[0] for terms in both("printer-0")] == ["urgent", "hardware"]
    report = forget(cluster, index)
    assert (report.decisions, report.corrections_need_learning) == (1, True)

    assert "4 by people" in swkeys("decisions", index, "--target", "brief").stdout
    Reindex(cluster, index, f"{index}-copy", None, load_setup(cluster, index)).run()
    setup = load_setup(cluster, index, "brief")
    assert "--target brief --export" in swkeys("remove", index, "--target", "brief", status=1).stderr
    swkeys("remove", index, "--target", "brief", "--decisions")
    copy = load_setup(cluster, f"{index}-copy", "brief")
    assert [count_decisions(State(cluster), each) for each in (setup, copy)] == [0, 4]
