import re

import pytest

from swkeys.cluster import frequencies
from swkeys.cluster.frequencies import ClusterFrequencies
from swkeys.cluster.setups import Setup
from tests.ingest.helpers import create, many, put, through
from tests.support.proxy import Proxy

WORDS = ["engine", "glacier", "near", "vaccine", "unheard"]


def of(cluster, name, *fields):
    return ClusterFrequencies(cluster, Setup(name=name, fields=fields or ("text",)))


def direct(documents, phrases):
    return [sum(bool(re.search(rf"\b{p}\b", d["text"])) for d in documents.values()) for p in phrases]


def test_counts_over_three_shards_and_two_indices_equal_a_direct_count(cluster, index):
    first, second = many(300), many(50, start=300)
    create(cluster, f"{index}-1", shards=3)
    put(cluster, f"{index}-1", first)
    create(cluster, f"{index}-2", shards=2, mappings={"_routing": {"required": True}})
    put(cluster, f"{index}-2", second, routing="one")
    phrases = ["engine bridge", "of the glacier", "near engine"]
    for name, documents in ((f"{index}-1", first), (f"{index}-*", first | second)):
        found = of(cluster, name)
        assert found.of_words(WORDS) == direct(documents, WORDS)
        assert found.of_phrases(phrases) == direct(documents, phrases)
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
    phrases = ["東京", "京都", "電気自動車", "電車", "データベース", "自動ドア", "python"]
    assert of(cluster, index).of_phrases(phrases) == [2, 1, 1, 1, 1, 1, 1]
    assert of(cluster, index).of_words(["😀", "𠮷", "python", "東"]) == [1, 0, 1, 3]


def test_words_follow_the_analyser_and_the_field_that_is_text(cluster, index):
    analysis = {"analyzer": {"default": {"type": "standard", "stopwords": "_english_"}}}
    keyword_first = {"type": "keyword", "fields": {"words": {"type": "text", "index_options": "freqs"}}}
    mappings = {"properties": {"a": {"properties": {"b": keyword_first}}, "rare": {"type": "text"}}}
    create(cluster, index, shards=3, mappings=mappings, analysis=analysis)
    put(cluster, index, {"1": {"a": {"b": "End of life"}}, "2": {"a.b": "The end"}, "3": {"rare": "Life"}})
    found = of(cluster, index, "a.b", "rare")
    assert found.of_words(["end-of-life", "end", "the", "unheard"]) == [1, 2, 2, 0]
    assert found.of_phrases(["end of life"]) == [1]


def test_an_empty_or_missing_index_has_no_documents(cluster, index):
    assert (of(cluster, index).documents(), of(cluster, index).of_words(["a"])) == (0, [0])
    create(cluster, index)
    assert (of(cluster, index).documents(), of(cluster, index).of_phrases(["a b"])) == (0, [0])


def test_the_cache_answers_again_within_its_bound(cluster, index, url, monkeypatch):
    monkeypatch.setattr(frequencies, "_MOST_CACHED", 100)
    put(cluster, index, many(20))
    asked = []

    def watch(request, forward):
        asked.extend([request] if request.path.endswith("_mtermvectors") else [])
        return forward(request)

    with Proxy(url, watch) as proxy:
        found = of(through(proxy, cluster), index)
        assert found.of_words(["near"]) == found.of_words(["near"]) == [20]
        assert len(asked) == 1
        assert found.of_words([f"w{n}" for n in range(500)]) == [0] * 500
        assert found.of_words(["near"]) == [20]
        assert len(asked) == 3


def test_phrases_in_a_large_corpus_are_estimated_from_a_part_of_it(cluster, index, monkeypatch):
    monkeypatch.setattr(frequencies, "_MOST_SCANNED", 300)
    create(cluster, index, shards=3)
    put(cluster, index, documents := many(1500))
    common, absent = of(cluster, index).of_phrases(["of the glacier", "near engine"])
    assert common == pytest.approx(direct(documents, ["of the glacier"])[0], rel=0.3)
    assert 1 < absent < 5
