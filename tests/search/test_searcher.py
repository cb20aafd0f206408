import json
import random
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from swkeys.ingest.setup import revised, set_up
from swkeys.search.documents import Documents
from swkeys.search.errors import InvalidRequest, Missing
from swkeys.search.request import DocumentRequest, SearchRequest, SuggestRequest
from swkeys.search.searcher import Searcher
from tests.search.library import DOCUMENTS, MAPPING, add, counts, create, ids, tagged

TAGS = {key: set(document["swkeys"]["terms"]) for key, document in DOCUMENTS.items()}
SOME_TAGS = st.lists(
    st.sampled_from(["solar panel", "inverter", "home battery", "price", "none"]), max_size=3
)


@settings(max_examples=40)
@given(chosen=SOME_TAGS, excluded=SOME_TAGS, match=st.sampled_from(["all", "any"]))
def test_filters_and_counts_equal_a_direct_count(search, chosen, excluded, match):
    results = search(keyword=chosen, exclude=excluded, match=match, size=100, values=100)
    allowed = {key: tags for key, tags in TAGS.items() if tags.isdisjoint(excluded)}
    fits = all if match == "all" or not chosen else any
    found = {key: tags for key, tags in allowed.items() if fits(tag in tags for tag in chosen)}
    assert set(ids(results)) == found.keys()
    assert results.total == len(found)
    counted = Counter(tag for tags in (found if match == "all" else allowed).values() for tag in tags)
    assert counts(results.facets[0]) == dict.fromkeys(chosen, 0) | counted
    assert {item.value for item in results.facets[0].values if item.selected} == set(chosen)


@pytest.mark.parametrize("order", ["common", "distinctive"])
def test_counts_are_exact_when_shards_leave_values_out(search, module_cluster, library, order):
    name = create(module_cluster, f"{library}-{order}", {}, shards=2)
    # "spread" leads on one shard, and on the other is behind more values than a shard reports.
    crowd = {f"crowd {n}": 0.5 for n in range(300)}
    routing = {
        module_cluster.request("GET", f"/{name}/_search_shards?routing={r}")["shards"][0][0]["shard"]: r
        for r in range(10)
    }
    for shard, tags in [(0, {"spread": 0.5})] * 9 + [(1, crowd)] * 3 + [(1, {"spread": 0.5})]:
        module_cluster.request("POST", f"/{name}/_doc?routing={routing[shard]}", tagged("x", "counted", tags))
    add(module_cluster, name, {str(n): tagged("x", "other", {"other": 0.5}) for n in range(20)})
    assert counts(search("counted", name, order=order).facets[0])["spread"] == 10


def test_distinctive_keywords_are_those_rare_elsewhere(search):
    common, distinctive = (search("turbine", order=order).facets[0] for order in ("common", "distinctive"))
    assert list(counts(common).items()) == [("home battery", 1), ("wind turbine", 1)]
    assert list(counts(distinctive).items()) == [("wind turbine", 1), ("home battery", 1)]
    assert search(order="distinctive").facets[0] == search().facets[0]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("PAN", {"solar panel": 3}),
        ("solar  p", {"solar panel": 3}),
        ("olar", {}),
        ("js", {"node.js": 1}),
        ("c++", {"c++": 1}),
        ("us", {"US": 1}),
        ("自動", {"電気自動車": 1}),
        (".*", {}),
    ],
)
def test_keywords_are_found_by_the_beginning_of_a_word(search, module_cluster, library, typed, expected):
    assert counts(search(within=typed).facets[0]) == expected
    suggested = Searcher(module_cluster).suggest(SuggestRequest(index=library, q=typed))
    assert {item.value: item.count for item in suggested} == expected


def test_facets_say_when_there_is_more(search):
    few, every = (search("harbour", values=values).facets[0] for values in (10, 26))
    assert (len(few.values), few.more, len(every.values), every.more) == (10, True, 26, False)


def test_a_field_facet_is_counted_without_its_own_filter(search):
    results = search("solar", filter=["desk:energy", "desk:gone"])
    tags, desk, published, year = results.facets
    assert sorted(ids(results)) == ["essay", "farm"]
    assert counts(desk) == {"energy": 2, "gone": 0, "business": 1}
    assert (counts(published), counts(year), counts(tags)["solar panel"]) == ({"2024": 2}, {"2024": 2}, 2)
    assert ids(search(filter=["year:2023"])) == ["prices"]


def test_dates_open_from_years_to_months(search):
    assert sorted(ids(search(filter=["published:2024"]))) == ["essay", "farm"]
    results = search(filter=["published:2024-05", "published:1999-01"])
    assert ids(results) == ["essay"]
    years = results.facets[2]
    assert counts(years) == {"2024": 2, "2023": 1, "1999": 0}
    months = [(m.value, m.count, m.selected) for year in years.values for m in year.children]
    assert months == [("2024-06", 1, False), ("2024-05", 1, True), ("1999-01", 0, True)]


def test_pages_hold_each_hit_once(search):
    pages = [ids(search("harbour ships", page=page)) for page in (1, 2, 3, 4)]
    assert list(map(len, pages)) == [10, 10, 5, 0]
    assert [key for page in pages for key in page] == ids(search("harbour ships", size=30))


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("salary:confidential-4711", []),
        ("confidential", []),
        ("*", []),
        ('"turbine" AND -(', ["wind"]),
        ("/tur.*/", []),
        ("the turbine of a", ["wind"]),
        ("of", ["prices"]),
        ("電気自動車", ["ev"]),
        ("東京都の補助金", ["ev"]),
        ("turbine 電車", ["train", "wind"]),
    ],
)
def test_a_query_is_only_words(search, typed, expected):
    assert sorted(ids(search(typed))) == expected


@settings(max_examples=40)
@given(st.text(max_size=60) | st.text('\\"[](){}.*+?|&~#@<>^-/: aİß電のｶﾞ', max_size=100))
def test_any_text_can_be_searched_and_boosting_finds_the_same(search, text):
    plain = search(text, boost=False, partial=True, size=100)
    assert sorted(ids(search(text, within=text, partial=True, size=100))) == sorted(ids(plain))


def test_an_unfinished_word_matches_only_on_request(search):
    assert ids(search("turb")) == []
    [hit] = search("turb", partial=True).hits
    assert [span.text for span in hit.snippet if span.match] == ["turbine"]


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"q": "x" * 501}, "501 characters, and the limit is 500"),
        ({"page": 101}, "Paging ends at result 1,000, which is page 100"),
        ({"page": 10**30, "size": 0}, "Paging ends"),
        ({"page": 0}, "page"),
        ({"keyword": [str(n) for n in range(51)]}, "at most 50"),
        ({"filter": ["salary:confidential-4711"]}, "The fields are: desk, published, year"),
        ({"filter": ["published:now-1d"]}, "no year or month"),
        ({"filter": ["year:soon"]}, "does not fit its field"),
    ],
)
def test_bad_requests_say_what_to_change(search, asked, message):
    with pytest.raises(InvalidRequest, match=message):
        search(**asked)


def test_the_longest_queries_fit_the_clusters_clause_limit(search):
    chance = random.Random(0)
    words = " ".join(chance.choice("bcdefgh") + chance.choice("123456789") for _ in range(164))
    assert search(f"the {words} US").total == 0
    assert search("the solar " + "の".join(chr(0x4E00 + n) + "車" for n in range(160))).total == 3


def test_only_indices_that_are_set_up_can_be_reached(search, module_cluster, library):
    module_cluster.request("PUT", f"/{library}-private/_doc/1?refresh=true", {"text": "solar"})
    for name in (f"{library}-private", f"{library}*", "_all", module_cluster.settings.state_index):
        with pytest.raises(Missing, match="not set up"):
            search("solar", name)


@pytest.mark.rank_features
def test_an_alias_keeps_its_filter_and_tells_equal_ids_apart(cluster, index):
    for part in "ab":
        body = {"mappings": {"properties": MAPPING}, "aliases": {index: {"filter": {"term": {"year": 1}}}}}
        cluster.request("PUT", f"/{index}-{part}", body)
    set_up(cluster, revised(index, None, {}, fields=("title", "text")))
    for part in "ab":
        shown, hidden = (tagged(part, "Tide tables.", {"tide": 0.5}, year=year) for year in (1, 2))
        add(cluster, f"{index}-{part}", {"same": shown, "hidden": hidden})
    documents = Documents(Searcher(cluster))
    view = documents.view(DocumentRequest(id="same", source=f"{index}-b"))
    assert (view.document.title, [(hit.id, hit.title) for hit in view.related]) == ("b", [("same", "a")])
    with pytest.raises(Missing):
        documents.view(DocumentRequest(id="hidden", source=f"{index}-b"))


def test_nested_text_and_a_keyword_field_with_a_text_form_are_searched(search, module_cluster, library):
    mapping = {
        "name": {"type": "keyword", "fields": {"words": {"type": "text"}}},
        "notes": {"type": "nested", "properties": {"body": {"type": "text"}}},
    }
    documents = {"1": {"name": "Old Lighthouse", "notes": [{"body": "Lens polished", "by": "private"}]}}
    name = create(
        module_cluster, f"{library}-nested", documents, mapping=mapping, fields=("name", "notes.body")
    )
    assert ids(search("lighthouse", name)) == ids(search("lens", name)) == ["1"]
    assert "private" not in repr(search("lens", name))


def test_one_odd_document_does_not_fail_the_page(search, module_cluster, library):
    documents = {"huge": {"text": "Odd words. " * 150_000}, "list": {"title": [7, "Odd"], "text": None}}
    name = create(module_cluster, f"{library}-odd", documents)
    module_cluster.send(
        "PUT", f"/{name}/_doc/broken?refresh=true", b'{"title": "odd", "text": "x \\ud800 \xed\xa0\x80"}'
    )
    results = search("odd", name)
    assert sorted(ids(results)) == ["broken", "huge", "list"]
    assert len(json.dumps([hit.title for hit in results.hits], ensure_ascii=False).encode()) < 300


def test_a_pattern_without_indices_is_empty(cluster, index):
    set_up(cluster, revised(f"{index}-*", None, {}, fields=("text",), facets=("desk",)))
    searcher = Searcher(cluster)
    assert (searcher.search(SearchRequest(q="solar")).total, searcher.coverage().documents) == (0, 0)
