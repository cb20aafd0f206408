"""Documents that are tagged before they are indexed: by the class, in a pipe and over HTTP."""

import datetime
import json
import random
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path

import opensearchpy.helpers
import pytest
import urllib3
from elasticsearch.helpers import BULK_FLUSH
from hypothesis import given, settings
from hypothesis import strategies as st

from swkeys import IndexTagger
from swkeys.cluster.connection import path_of
from swkeys.cluster.setups import load_setup
from swkeys.cluster.tags import is_intact
from swkeys.ingest.profiles import Size, is_due
from swkeys.ingest.tag_first import endpoint, engine
from swkeys.keywords.extractor import Extractor
from tests.ingest.helpers import (
    CORAL,
    SOLAR,
    backfill,
    create,
    get,
    hits,
    many,
    poll_until_idle,
    poller_with_worker,
    put,
    setup,
    tag,
    tags,
    through,
    wait_for_tag,
    wait_until_idle,
    with_footer,
)
from tests.support.commands import SWKEYS, environment, swkeys_process
from tests.support.prose import article
from tests.support.proxy import Proxy, Reply, pass_on
from tests.support.waiting import wait_until

ODD = (
    b'{ "price":1.10, "big": 0.123456789012345678901234567890,"half":"\\ud83d", "text" :"%s" }'
    % SOLAR.encode()
)
THAI = "ภาษาไทยเขียนติดกันโดยไม่มีช่องว่างระหว่างคำ" * 5


@pytest.fixture(scope="module")
def articles(module_cluster, module_index):
    create(module_cluster, module_index, aliases={f"{module_index}-alias": {}})
    put(module_cluster, module_index, {f"old-{n}": article(random.Random(n)) for n in range(300)})
    tag(module_cluster, module_index, "title", "text")
    return module_index


@pytest.fixture(scope="module")
def tagger(module_cluster, articles):
    return IndexTagger(articles, module_cluster)


def first_tag(source):
    return (source if isinstance(source, dict) else json.loads(source))["swkeys"]["terms"][0]


def is_odd_with_tags(source):
    return source.startswith(ODD[:-1] + b',"swkeys":{"terms":["solar panel"') and is_intact(
        json.loads(source)["swkeys"]
    )


def test_the_tags_are_those_that_a_backfill_gives(module_cluster, articles, tagger):
    stored = [hit["_source"] for id_, hit in hits(module_cluster, articles).items() if id_.startswith("old")]
    fresh = tagger.tag_many({k: v for k, v in source.items() if k != "swkeys"} for source in stored)
    pairs = [(ours["swkeys"], theirs["swkeys"]) for ours, theirs in zip(fresh, stored, strict=True)]
    assert all(ours["fingerprint"].startswith(theirs["fingerprint"]) for ours, theirs in pairs)
    # Word counts drift a little with the deleted copies that a backfill leaves.
    assert sum(ours["terms"][:3] == theirs["terms"][:3] for ours, theirs in pairs) > 0.9 * len(pairs)
    assert tagger.tag_many(stored) == stored


def test_many_threads_give_the_tags_that_one_gives(module_cluster, articles):
    # Each batch has words of its own, so the threads all add to the shared word counts at once.
    chance = random.Random(5)
    batches = [
        [
            {"text": f"{article(chance)['text']} The {word}ium alloy is a new {word}ium alloy."}
            for word in words
        ]
        for words in (["".join(chance.choices("bcdfglmnaeiou", k=7)) for _ in range(12)] for _ in range(64))
    ]
    serial = list(map(IndexTagger(articles, module_cluster).tag_many, batches))
    assert all(source["swkeys"]["terms"] for batch in serial for source in batch)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        for _ in range(3):
            with ThreadPoolExecutor(8) as pool:
                assert list(pool.map(IndexTagger(articles, module_cluster).tag_many, batches)) == serial
    finally:
        sys.setswitchinterval(interval)


def test_a_source_comes_back_in_its_own_form(tagger):
    source = {"text": SOLAR, "at": datetime.date(2020, 1, 2)}
    tagged = tagger.tag(source)
    assert (first_tag(tagged), tagged["at"], list(source)) == ("solar panel", source["at"], ["text", "at"])
    assert is_odd_with_tags(tagger.tag(ODD))
    assert tagger.tag(ODD + b"\r\n").endswith(b"}}\r\n")
    assert tagger.tag(ODD.decode()) == tagger.tag(ODD).decode()
    assert first_tag(tagger.tag(tagged | {"text": CORAL})) == "coral reef"


VALUES = st.recursive(
    st.none() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(max_size=20),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3),
    max_leaves=6,
)


@settings(max_examples=40)
@given(st.dictionaries(st.sampled_from(["text", "title", "x", "é"]), VALUES), st.sampled_from([None, 1]))
def test_the_owners_bytes_are_kept(tagger, source, indent):
    sent = json.dumps(source, indent=indent).encode()
    tagged = tagger.tag(sent)
    assert tagged.startswith(sent[:-1])
    assert {key: value for key, value in json.loads(tagged).items() if key != "swkeys"} == source


def test_what_cannot_be_tagged_passes_untouched(module_cluster, articles, monkeypatch):
    def faulty(self, documents, *arguments):
        if any("fatal" in document.text for document in documents):
            raise ZeroDivisionError
        return sound(self, documents, *arguments)

    sound, tagger = Extractor.extract_many, IndexTagger(articles, module_cluster)
    monkeypatch.setattr(Extractor, "extract_many", faulty)
    bad = [b"{broken", b"[1]", None, {"text": THAI}, {"text": "fatal"}, {"text": SOLAR, "swkeys": "mine"}]
    bad += [{"text": SOLAR, "swkeys.note": 1}, b'{"a":' * 100_000]
    *passed, good = tagger.tag_many([*bad, {"text": SOLAR}])
    assert (passed, first_tag(good), tagger.untagged) == (bad, "solar panel", len(bad))


def test_documents_pass_while_the_cluster_is_down(module_cluster, articles, url, monkeypatch, caplog):
    requests = []

    def down(request, forward):
        requests.append(request)
        return Reply.error(502, "unavailable", "away")

    with Proxy(url, down) as proxy:
        monkeypatch.setattr(engine, "_LEAST_PAUSE", 0.5)
        tagger = IndexTagger(articles, through(proxy, module_cluster))
        assert [tagger.tag(ODD) for _ in range(50)] == [ODD] * 50
        assert (len(requests) < 10, len(caplog.records), tagger.untagged) == (True, 1, 50)
        proxy.intercept = pass_on
        wait_until(lambda: tagger.tag(ODD) != ODD, "tagging to resume")


@pytest.mark.parametrize("name", ["opensearchpy", "elasticsearch"])
def test_every_kind_of_action(module_cluster, articles, tagger, name):
    def actions():
        reused = {"_index": articles}
        for id_, text in (("flat", SOLAR), ("updated", CORAL), ("partly", CORAL), ("deleted", CORAL)):
            reused.update(_id=f"{name}-{id_}", title="News", text=text)
            yield reused
        yield {
            "_op_type": "create",
            "_index": f"{articles}-alias",
            "_id": f"{name}-raw",
            "_source": ODD.decode(),
        }
        yield {
            "_op_type": "update",
            "_id": f"{name}-updated",
            "doc": {"title": "News", "text": SOLAR},
        }
        yield from untouched

    untouched = [
        {"_op_type": "update", "_id": f"{name}-partly", "doc": {"title": "Other"}},
        {"_op_type": "delete", "_id": f"{name}-deleted"},
        {"_index": f"{articles}-other", "_id": name, "text": SOLAR},
    ]
    tagged = list(tagger.tag_actions(actions()))
    assert tagged[-3:] == untouched
    # Elastic's client talks to no other product, so ours sends what their helper makes of each action.
    expand = import_module(f"{name}.helpers").expand_action
    opensearchpy.helpers.bulk(module_cluster.client, tagged, index=articles, expand_action_callback=expand)
    for id_ in ("flat", "raw", "updated"):
        found = tags(module_cluster, articles, f"{name}-{id_}")
        assert ("solar panel" in found["terms"], is_intact(found)) == (True, True), found
    assert backfill(module_cluster, articles, query={"prefix": {"title": "news"}}).tagged == 0


def test_an_update_is_tagged_wherever_it_keeps_its_document(tagger):
    whole = {"title": "News", "text": SOLAR}
    inner, upsert = tagger.tag_actions(
        [
            {"_op_type": "update", "_id": "1", "_source": {"doc": whole}},
            {"_op_type": "update", "_id": "2", "_source": True, "doc": {"views": 1}, "upsert": whole},
        ]
    )
    assert inner["_source"]["doc"]["swkeys"]["terms"] == upsert["upsert"]["swkeys"]["terms"] != []
    assert (upsert["doc"], upsert["_source"], "swkeys" in whole) == ({"views": 1}, True, False)


@pytest.mark.parametrize(
    ("documents", "signals", "in_a_thread"), [(3, [], False), (30, [BULK_FLUSH], False), (30, [], True)]
)
def test_a_stream_that_stalls_holds_nothing_back(tagger, documents, signals, in_a_thread):
    received, before = [], tagger.untagged

    def stalling():
        yield from ({"text": SOLAR} for _ in range(documents))
        yield from signals
        wait_until(lambda: len(received) == documents + len(signals), "the documents to be passed on")

    tagged = tagger.tag_actions(stalling())

    def receive():
        for action in tagged:
            received.append(action)

    with ThreadPoolExecutor(1) as pool:  # `flush_after_seconds` reads the actions in a thread
        pool.submit(receive).result() if in_a_thread else receive()
    assert all("swkeys" in action for action in received[:documents])
    assert (received[documents:], tagger.untagged) == (signals, before)


def test_actions_before_a_writers_error_are_not_lost(tagger):
    def failing():
        yield from ({"text": SOLAR, "number": number} for number in range(1200))
        raise LookupError

    received = []
    with pytest.raises(LookupError):
        for action in tagger.tag_actions(failing()):
            received.append(action["number"])
    assert received == list(range(1200))


def test_a_worker_writes_nothing_so_conditional_updates_pass(
    module_cluster, articles, tagger, start_module_worker
):
    class Article(opensearchpy.Document):
        text = opensearchpy.Text()

        def save(self, **options):
            self.swkeys = tagger.tag(self.to_dict()).get("swkeys")
            return super().save(**options)

    worker, where = start_module_worker("-c", 1), {"using": module_cluster.client, "index": articles}
    saved = [Article(**article(random.Random(-number))) for number in range(1, 31)]
    for document in saved:
        document.save(**where)
    put(module_cluster, articles, {"plain": {"text": CORAL}})
    wait_for_tag(module_cluster, articles, "plain", "coral reef")
    wait_until_idle(module_cluster, articles)
    for document in saved:
        document.update(views=1, **where)
    assert {get(module_cluster, articles, document.meta.id)["_version"] for document in saved} == {2}
    worker.kill()


def test_a_new_profile_rewrites_them_only_when_the_owner_asks(cluster, index):
    def places():
        return {id_: hit["_seq_no"] for id_, hit in hits(cluster, index).items()}

    create(cluster, index)
    setup(cluster, index)
    tagger = IndexTagger(index, cluster)
    sources = with_footer(40) | {"sun": {"text": SOLAR}}
    put(cluster, index, {id_: tagger.tag(source) for id_, source in sources.items()})
    written, poller = places(), poller_with_worker(cluster)
    poll_until_idle(poller, index)
    assert load_setup(cluster, index).profile and places() == written
    assert "free shipping" in tags(cluster, index, "0")["terms"]

    setup(cluster, index, chosen={"blocked": ("solar panel",)})
    poll_until_idle(poller, index)
    assert [id_ for id_, place in places().items() if place != written[id_]] == ["sun"]

    assert backfill(cluster, index).tagged == 40
    assert "free shipping" not in tags(cluster, index, "0")["terms"]


def test_a_first_load_teaches_the_profile_and_is_written_once(cluster, index):
    create(cluster, index)
    setup(cluster, index)
    actions = ({"_index": index, "_id": id_, **source} for id_, source in with_footer(1200).items())
    opensearchpy.helpers.bulk(cluster.client, IndexTagger(index, cluster, processes=2).tag_actions(actions))
    stored = load_setup(cluster, index)
    assert stored.profile.sampled == 1200
    assert not any(is_due(stored, Size(n, n), stored.profile.learned_at + 5) for n in (10, 600, 1200))
    assert not any(
        "free shipping" in hit["_source"]["swkeys"]["terms"] for hit in hits(cluster, index).values()
    )
    assert backfill(cluster, index).tagged == 0


def test_it_follows_the_setup_and_waits_for_a_new_indexs_mapping(cluster, index, monkeypatch):
    monkeypatch.setattr(engine, "_SECONDS_BETWEEN_LOOKS", 0)
    create(cluster, f"{index}-1", aliases={index: {}})
    put(cluster, index, many(20))
    setup(cluster, index)
    tagger = IndexTagger(index, cluster)
    assert first_tag(tagger.tag({"text": SOLAR})) == "solar panel"
    cluster.request("POST", path_of(index, "_rollover", f"{index}-2"), {"mappings": {"dynamic": "strict"}})
    assert tagger.tag({"text": SOLAR}) == {"text": SOLAR}
    setup(cluster, index, chosen={"blocked": ("solar panel",)})
    assert first_tag(tagger.tag({"text": SOLAR})) != "solar panel"


def pipe(cluster, *arguments):
    return subprocess.Popen(
        [*SWKEYS, "tag", "-c", "1", *arguments],
        env=environment(cluster),
        **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE),
    )


def test_a_pipe_keeps_every_line_and_holds_none_back(module_cluster, articles):
    head = b'{"index": {"_id": "1"}}\n'
    kept = [
        b"\r\n",
        b"not json \xff\n",
        b'{"delete":{"_id":"2"}}\n',
        b'{"update":{"_id":"1"}}\n',
        b'{"doc":{}}\n',
    ]
    kept += [b'{"create":{"_index":"elsewhere"}}\n', ODD + b"\n"]
    with pipe(module_cluster, articles) as command:
        command.stdin.write(b"\xef\xbb\xbf" + ODD + b"\r\n")
        command.stdin.flush()
        first = command.stdout.readline()
        assert (is_odd_with_tags(first), first[-3:]) == (True, b"}\r\n")
        output, errors = command.communicate(b"".join([*kept, head, ODD]))
    assert (output, command.returncode) == (b"".join([*kept, head, first.rstrip()]), 0)
    assert b"Line 3: It is not a JSON object" in errors
    assert b"2 of 10 lines" in errors


def test_a_wrong_name_fails_the_pipe_but_loses_nothing(module_cluster, articles, tmp_path):
    (file := tmp_path / "sources.jsonl").write_bytes(ODD + b"\n")
    with pipe(module_cluster, f"{articles}-typo", file) as command:
        output, errors = command.communicate()
    assert (output, command.returncode, b"is not set up" in errors) == (ODD + b"\n", 1, True)


def test_the_endpoint(module_cluster, articles):
    with swkeys_process("serve-tags", articles, "--port", 0, "-c", 1, cluster=module_cluster) as server:
        address = wait_until(lambda: re.search(r"http://127\.0\.0\.1:\d+", server.log), "the server")[0]

        def post(body, kind="application/json", index=articles, **headers):
            headers["content-type"] = kind
            return urllib3.request(
                "POST", f"{address}/tag/{index}", body=body, headers=headers, retries=False
            )

        one = post(ODD, "application/json; charset=utf-8")
        assert (is_odd_with_tags(one.data), one.headers["swkeys-untagged"]) == (True, "0")
        thai = json.dumps({"text": THAI}, ensure_ascii=False).encode()
        several = post(b"%s\n{oops\n%s\n" % (thai, ODD), "application/x-ndjson")
        assert several.data == b"%s\n{oops\n%s\n" % (thai, one.data)
        assert (several.headers["swkeys-untagged"], bool(several.headers["swkeys-problem"])) == ("2", True)
        megabyte = b" " * 10**6
        for status, reply in (
            (400, post(b" [%s]" % ODD)),
            (404, post(ODD, index="other")),
            (415, post(ODD, "text/plain")),
            (413, post(megabyte * 33)),
            (413, post(iter([megabyte] * 33))),
            (413, post(b"\n" * (endpoint.MOST_LINES + 1), "application/x-ndjson")),
        ):
            assert (reply.status, bool(reply.json()["error"])) == (status, True)
        assert post(ODD, host="other.example").status == 400
        described = urllib3.request("GET", f"{address}/openapi.json").json()["paths"]["/tag/{index}"]["post"]
        assert list(described["requestBody"]["content"]) == ["application/json", "application/x-ndjson"]


def test_the_documented_examples_run(module_cluster, articles, url, monkeypatch):
    monkeypatch.setenv("SWKEYS_URL", url)
    monkeypatch.setenv("SWKEYS_STATE_INDEX", module_cluster.settings.state_index)
    page = (Path(__file__).parents[2] / "docs/how-to/tag-first.md").read_text()
    code = "\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
    exec(code.replace('"articles"', repr(articles)).replace("http://localhost:9200", url), {})
    assert all(tags(module_cluster, articles, id_)["terms"] for id_ in ("1", "2", "3"))
