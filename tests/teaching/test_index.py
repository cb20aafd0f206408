import json

import pytest

from swkeys.cluster.connection import path_of
from swkeys.cluster.decisions import count_decisions
from swkeys.cluster.setups import find_setup
from swkeys.cluster.state import State
from swkeys.cluster.teaching import Answer, Lesson
from tests.ingest.helpers import backfill, create, put, tags
from tests.learning.tickets import tickets
from tests.support.chat import failing, tagging
from tests.teaching.test_files import new_subject


@pytest.fixture
def on_cluster(run, cluster):
    where = ("--url", cluster.settings.url, "--state-index", cluster.settings.state_index)
    return lambda *arguments, status=0: run(*arguments, *where, status=status)


@pytest.fixture
def teach(on_cluster, chat, index):
    def teach(*arguments, name=index, status=0):
        done = on_cluster(
            "teach", name, *chat.options, "--yes", "--format", "json", *arguments, status=status
        )
        return done.output if status else json.loads(done.stdout)

    return teach


def sources(tagged, start=0):
    return {
        str(number): {"title": title, "text": text, "salary": "confidential", "tenant": number % 2}
        for number, ((text, title), _) in enumerate(tagged, start)
    }


def case_of(text):
    return text.split()[-1].rstrip(".")


def test_an_index_is_taught_drifts_and_is_taught_again(cluster, index, chat, teach, on_cluster):
    create(cluster, index, shards=2)
    put(cluster, index, documents := sources(tickets(200)))
    on_cluster("setup", index, "--field", "title", "--field", "text")
    backfill(cluster, index)
    before = tags(cluster, index, "0")

    def answer(request):
        own = [*chat.tags_for(request), f"file {case_of(request.text)}"]
        return failing(401, "Expired") if request.number >= limit else tagging(request, own)

    chat.interfere, limit = answer, 25
    assert "25 answers are kept in the state index" in teach("--documents", 60, status=1)
    assert "confidential" not in json.dumps([request.body for request in chat.requests])
    read, limit = chat.take_texts()[:25], 1000
    assert not teach("--documents", 60)["applied"] and tags(cluster, index, "0") == before
    read += chat.take_texts()
    assert len(read) == len({*read}) == 60

    assert teach("--documents", 60, "--apply")["applied"] and not chat.requests
    kept, edited = case_of(read[0]), case_of(read[1])
    taught = [*map(str.lower, tickets(1, int(kept))[0][1]), f"file {kept}"]
    assert tags(cluster, index, kept)["terms"] == taught and not State(cluster).count(Answer)
    put(cluster, index, {kept: documents[kept], edited: sources(tickets(1, 399))["0"]})
    backfill(cluster, index)
    assert tags(cluster, index, kept)["terms"] == taught
    assert f"file {edited}" not in tags(cluster, index, edited)["terms"]
    unread = next(number for number in documents if number not in map(case_of, read))
    assert tickets(1, int(unread))[0][1][0].lower() in tags(cluster, index, unread)["terms"]

    teach("--documents", 60, "--apply")
    assert len(chat.take_texts()) == 1
    setup = find_setup(cluster, index)
    assert teach("--documents", 60, "--apply")["applied"]
    assert not chat.requests and find_setup(cluster, index) == setup

    def drifted():
        backfill(cluster, index)
        (drift,) = json.loads(on_cluster("status", index, "--format", "json", status=None).stdout)["drift"]
        return drift["has_drifted"]

    assert not drifted()
    given = {tag.lower() for _, own in tickets(200) for tag in own}
    on_cluster("setup", index, *(f"--rename={tag} => Our {tag}" for tag in given))
    assert not drifted() and tags(cluster, index, unread)["terms"][0].startswith("Our ")
    chat.record(trips := [*new_subject(60)])
    put(cluster, index, sources(trips, 1000))
    assert drifted() and "swkeys teach" in on_cluster("status", index, status=None).stdout
    teach("--documents", 60, "--apply")
    assert all("field trip" in text for text in chat.take_texts()) and not drifted()
    assert all("geology" in tags(cluster, index, str(number))["terms"] for number in (1000, 1059))

    on_cluster("remove", index, "--decisions")
    assert not State(cluster).count(Lesson)


def test_all_of_a_small_index_get_the_teachers_tags_and_copies_are_paid_once(
    cluster, index, chat, teach, on_cluster
):
    create(cluster, index)
    put(cluster, index, sources(tickets(12) * 2))
    assert "learning needs 20" in teach("--apply", status=1)
    assert teach("--documents", "all", "--apply")["applied"] and len(chat.take_texts()) == 12
    for number, (_, given) in enumerate(tickets(12) * 2):
        assert tags(cluster, index, str(number))["terms"] == [*map(str.lower, given)]
    put(cluster, index, sources(tickets(2, 12), 100))
    teach("--documents", "all", "--apply")
    assert len(chat.requests) == 2 and count_decisions(State(cluster), find_setup(cluster, index)) == 26
    on_cluster("reindex", index, copy := f"{index}-copy")
    teach("--documents", "all", "--apply", name=copy)
    assert len(chat.requests) == 2 and tags(cluster, copy, "0")["terms"] == tags(cluster, index, "0")["terms"]


def test_a_weak_teacher_installs_nothing(cluster, index, chat, teach):
    create(cluster, index)
    put(cluster, index, sources(tickets(30)))
    chat.interfere = lambda request: tagging(request, ["ticket"])
    assert "too weak" in teach("--documents", "all", "--apply", status=1)
    assert not find_setup(cluster, index)


def test_what_cannot_be_installed_is_refused_before_it_is_paid_for(cluster, index, chat, teach):
    aliases = {f"{index}-{tenant}": {"filter": {"term": {"tenant": tenant}}} for tenant in (0, 1)}
    create(cluster, index, aliases=aliases)
    put(cluster, index, sources(tickets(60)))
    assert "--across-aliases" in teach("--apply", status=1)
    create(cluster, partial := f"{index}-partial", mappings={"_source": {"excludes": ["salary"]}})
    put(cluster, partial, sources(tickets(30)))
    assert "_source" in teach("--apply", name=partial, status=1) and not chat.requests
    teach(name=f"{index}-1")
    assert {int(case_of(text)) % 2 for text in chat.take_texts()} == {1}


def test_answers_that_were_never_installed_go_with_their_documents(cluster, index, teach, on_cluster):
    create(cluster, index)
    put(cluster, index, sources(tickets(30)))
    on_cluster("setup", index, "--field", "text")
    teach()
    cluster.request("DELETE", path_of(index, "_doc", "3"), params={"refresh": True})
    on_cluster("forget", index)
    assert State(cluster).count(Answer) == 29
