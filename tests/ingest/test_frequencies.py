import json
import random
import re
from functools import partial

import pytest

from swkeys import Document
from swkeys.cluster.collection import IndexedCollection
from swkeys.cluster.frequencies import ClusterFrequencies, shards
from swkeys.cluster.setups import Setup, load_setup
from swkeys.ingest.extraction.process import borrowed_extraction
from swkeys.ingest.tagging.documents import Pending
from tests.ingest.helpers import SOLAR, create, many, put, tag, through, weights
from tests.support.proxy import Proxy, Reply
from tests.support.waiting import wait_until

WORDS = ["engine", "glacier", "near", "vaccine", "unheard"]


def of(cluster, name, *fields):
    return ClusterFrequencies(cluster, Setup(name=name, fields=fields or ("text",)))


def sampled(found):
    return json.loads(
        found.of_phrases("texts", lambda sample: json.dumps([text for text, _ in sample]).encode())
    )


def direct(documents, phrases):
    return [sum(bool(re.search(rf"\b{p}\b", d["text"])) for d in documents.values()) for p in phrases]


def test_counts_over_three_shards_and_two_indices_equal_a_direct_count(cluster, index):
    first, second = many(300), many(50, start=300)
    create(cluster, f"{index}-1", shards=3)
    put(cluster, f"{index}-1", first)
    create(cluster, f"{index}-2", shards=2, mappings={"_routing": {"required": True}})
    put(cluster, f"{index}-2", second, routing="one")
    for name, documents in ((f"{index}-1", first), (f"{index}-*", first | second)):
        found = of(cluster, name)
        assert found.of_words(WORDS) == direct(documents, WORDS)
        assert sorted(sampled(found)) == sorted(source["text"] for source in documents.values())
        assert found.documents() == len(documents)


def test_rewritten_documents_are_not_counted_twice(cluster, index):
    create(cluster, index, shards=3)
    documents = many(300)
    put(cluster, index, documents)
    put(cluster, index, dict(list(documents.items())[:200]))
    assert of(cluster, index).of_words(WORDS) == pytest.approx(direct(documents, WORDS), rel=0.2)


def test_japanese_on_the_standard_analyser(cluster, index):
    create(cluster, index, shards=3)
    texts = [
        "東京の電気自動車",
        "京都の東にある電車",
        "自動ドアと電気と車",
        "東京でデータベースを使う",
        "😀 Python の データ",
    ]
    put(cluster, index, {str(n): {"text": text} for n, text in enumerate(texts)})
    assert of(cluster, index).of_words(["😀", "𠮷", "python", "東"]) == [1, 0, 1, 3]


def test_words_follow_the_analyser_and_the_field_that_is_text(cluster, index):
    analysis = {"analyzer": {"default": {"type": "standard", "stopwords": "_english_"}}}
    keyword_first = {"type": "keyword", "fields": {"words": {"type": "text", "index_options": "freqs"}}}
    mappings = {"properties": {"a": {"properties": {"b": keyword_first}}, "rare": {"type": "text"}}}
    create(cluster, index, shards=3, mappings=mappings, analysis=analysis)
    put(cluster, index, {"1": {"a": {"b": "End of life"}}, "2": {"a.b": "The end"}, "3": {"rare": "Life"}})
    found = of(cluster, index, "a.b", "rare")
    assert found.of_words(["end-of-life", "end", "the", "unheard"]) == [1, 2, 2, 0]
    assert sorted(sampled(found)) == ["End of life", "Life", "The end"]


def test_an_empty_or_missing_index_has_no_documents(cluster, index):
    assert (of(cluster, index).documents(), of(cluster, index).of_words(["a"])) == (0, [0])
    create(cluster, index)
    assert (of(cluster, index).documents(), sampled(of(cluster, index))) == (0, [])


def test_words_are_counted_once_until_the_corpus_has_grown(cluster, index, url):
    put(cluster, index, many(20))
    asked = []

    def watch(request, forward):
        asked.extend([request] if request.path.endswith("_mtermvectors") else [])
        return forward(request)

    with Proxy(url, watch) as proxy, borrowed_extraction() as extraction:
        collection = IndexedCollection(through(proxy, cluster), Setup(name=index, fields=("text",)))
        extract = partial(extraction.make_tags, collection, [Pending(Document(SOLAR), "")])
        first = extract()
        assert extract() == first
        assert len(asked) == 1
        put(cluster, index, {f"solar {number}": {"text": SOLAR} for number in range(20)})
        wait_until(lambda: extract() != first, "new counts")
        assert len(asked) == 2


def test_the_sample_is_bounded_and_is_read_again_when_the_corpus_has_grown(cluster, index, monkeypatch):
    monkeypatch.setattr(shards, "_DOCUMENTS_FOR_PHRASES", 300)
    create(cluster, index, shards=3, mappings={"properties": {"text": {"type": "text"}}})
    put(cluster, index, many(100) | {"odd": b'{"text": "a" /* why */}', "long": {"text": "a " * 10**6}})
    found = of(cluster, index)
    assert (len(first := sampled(found)), max(map(len, first))) == (102, 100_000)
    put(cluster, index, many(10, start=100))
    assert sampled(found) == first
    put(cluster, index, many(900, start=110))
    wait_until(lambda: len(sampled(found)) == 300, "a new sample")


@pytest.mark.parametrize("method", ["blend", "small-world"])
def test_tags_by_phrase_counts_equal_those_of_the_same_texts_as_files(cluster, index, method):
    topics = ["電気自動車", "太陽光発電", "風力発電", "蓄電池", "送電網", "充電設備", "再生可能エネルギー"]
    chance = random.Random(1)
    texts = [
        "".join(
            "{}と{}の普及を政府が支援する。".format(*chance.sample(topics[: 2 + n % 6], 2)) for _ in range(4)
        )
        for n in range(40)
    ]
    create(cluster, index, shards=3)
    put(cluster, index, {str(n): {"text": text} for n, text in enumerate(texts)})
    assert tag(cluster, index, chosen={"method": method}).tagged == 40
    extractor = IndexedCollection(cluster, load_setup(cluster, index)).extractor()
    for number, keywords in enumerate(extractor.extract_many(texts, extractor.count(texts))):
        assert weights(cluster, index, str(number)) == pytest.approx(dict(keywords), abs=1e-4)


def test_many_new_words_fit_a_keyword_sub_field_and_a_proxys_limit(cluster, index, url):
    whole = {"type": "text", "fields": {"whole": {"type": "keyword"}}}
    create(cluster, index, mappings={"properties": {"text": whole}})
    put(cluster, index, documents := many(50))
    words = [word for number in range(1500) for word in (f"unheard{number}é😀", *WORDS[:2])]
    values = []

    def limit(request, forward):
        if len(request.body) > 50_000:
            return Reply(413, b"<html>Too large</html>", {"content-type": "text/html"})
        if request.path.endswith("_mtermvectors"):
            values.extend(json.loads(request.body)["docs"][0]["doc"]["text"])
        return forward(request)

    with Proxy(url, limit) as proxy:
        assert of(through(proxy, cluster), index).of_words(words) == [0, *direct(documents, WORDS[:2])] * 1500
    assert len(values) > 2 and max(len(value.encode()) for value in values) < 32_766


@pytest.mark.full_distribution
@pytest.mark.parametrize(
    ("form", "stamp"), [("epoch_millis", 1_700_000_000_000), ("dd/MM/yyyy", "31/01/2024")]
)
def test_a_data_stream_whose_timestamp_has_a_format_of_its_own(cluster, index, form, stamp):
    mappings = {"properties": {"@timestamp": {"type": "date", "format": form}}}
    template = {"index_patterns": [index], "data_stream": {}, "template": {"mappings": mappings}}
    cluster.request("PUT", f"/_index_template/{index}", template)
    put(cluster, index, {"1": {"@timestamp": stamp, "text": SOLAR}}, verb="create")
    assert of(cluster, index).of_words(["solar", "unheard"]) == [1, 0]
    assert tag(cluster, index).tagged == 1


def test_a_few_documents_in_each_of_many_indices_are_all_counted(cluster, index, monkeypatch):
    monkeypatch.setattr(shards, "_MOST_SHARDS", 4)
    for day in range(6):
        put(cluster, f"{index}-{day}", many(3, start=3 * day))
    found = of(cluster, f"{index}-*")
    assert (found.documents(), found.of_words(WORDS)) == (18, direct(many(18), WORDS))
