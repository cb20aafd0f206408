"""What a query finds, on an index with default mappings."""

import pytest

from tests.search.library import MAPPING, add, counts, create, ids, tagged

TEXTS = {
    "phrase": "Exports rose, said officials of South Korea in a long and wordy statement on trade.",
    "apart": "Korea looks south. South of Korea.",
    "south": "South Africa votes in an election.",
    "plural": "Elections, elections and more elections in New York.",
    "owner": "Biden's dog bit a guard at the café.",
    "accent": "Governor Rosselló left the cafe.",
    "inflected": "Two wind turbines stand in Ukraine.",
    "scattered": "Wind, wind and a turbine.",
    "wide": "ＮＨＫは３月１１日に放送した。",
    "narrow": "NHKは3月11日の地震を伝えた。",
    "dates": "11月3日に3人が来た。",
    "tokyo": "東京都は予算を決めた。",
    "downtown": "東京都内で雪が降った。",
    "kyoto": "東京都を出て京都に着いた。",
    "university": "京都大学が発表した。",
    "virus": "ウイルスが見つかった。",
    "norovirus": "ノロウイルスが流行している。",
    "bank": "みずほ銀行が合併した。",
    "other bank": "地方の銀行がみずから決めた。",
    "handbag": "Two handbags for a women's club.",
    "hand bag": "A hand bag with a zip, sold in the COVID-19 years, which was long ago.",
    "bag in hand": "Bag in hand.",
    "computer": "コンピュータシステムが止まった。",
    "ward": "Wardens met at gate 7.",
    "war": "War ended.",
    "title": "タイトルを取った。",
}


@pytest.fixture(scope="module")
def find(search, module_cluster, library):
    documents = {key: tagged("", text, {key: 0.5}) for key, text in TEXTS.items()}
    name = create(module_cluster, f"{library}-matching", documents, shards=3, mapping={})
    return lambda q, **more: search(q, name, **more)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("South Korea", ["phrase", "apart"]),
        ('"South Korea" trade', ["phrase"]),
        ('"Korea South"', []),
        ("south -korea", ["south"]),
        ('korea -"of korea"', ["phrase"]),
        ("south -elections -trade", ["apart"]),
        ("election", ["south", "plural"]),
        ("elections", ["plural", "south"]),
        ('"election"', ["south"]),
        ("wind turbine", ["inflected", "scattered"]),
        ("biden", ["owner"]),
        ("cafe", ["accent", "owner"]),
        ("CAFÉ", ["owner", "accent"]),
        ("ＮＨＫ", ["narrow", "wide"]),
        ("3月11日", ["narrow", "wide"]),
        ("ウイルス", ["virus", "norovirus"]),
        ("みずほ銀行", ["bank"]),
        ("タイ", []),
        ("hand bag", ["hand bag", "handbag", "bag in hand"]),
        ("womens club", ["handbag"]),
        ("コンピューター", ["computer"]),
    ],
)
def test_exact_matches_come_first_and_other_forms_after(find, typed, expected):
    results = find(typed)
    assert (ids(results), results.total) == (expected, len(expected))
    assert find(typed) == results, "It is the same once the words' forms are remembered."
    assert (results.corrected, results.widened) == (None, False)
    assert counts(results.facets[0]).keys() == set(expected)


def test_a_word_that_found_nothing_is_found_with_accents_at_once(search, module_cluster, library):
    name = create(module_cluster, f"{library}-accents", {"1": {"text": "The plain text."}})
    assert search("resume", name).total == 0
    add(module_cluster, name, {"2": {"text": "Her résumés."}})
    assert ids(search("resume", name, correct=False)) == ["2"]


def test_japanese_matches_by_whole_words(find):
    results = find("京都")
    assert sorted(ids(results)) == ["kyoto", "university"]
    [kyoto] = (hit for hit in results.hits if hit.id == "kyoto")
    assert [piece.text for piece in kyoto.snippet] == ["東京都を出て", "京都", "に着いた。"]
    assert sorted(ids(find("東京都 -京都"))) == ["downtown", "tokyo"]


@pytest.mark.parametrize(
    ("typed", "corrected", "expected"),
    [
        ("Ukrane", "Ukraine", "inflected"),
        ("New Yrok", "New York", "plural"),
        ("Rossello", "Rosselló", "accent"),
        ("vovernor -dog", "governor -dog", "accent"),
        ("southkorea", "south korea", "phrase"),
        ("windturbine", "wind turbine", "inflected"),
        ("covid19", "covid 19", "hand bag"),
        ("gate7", "gate 7", "ward"),
        ("ofifcails", "officials", "phrase"),
        ("how many tall turbins stand by the sea", "how many tall turbines stand by the sea", "inflected"),
    ],
)
def test_a_typo_is_corrected_and_shown(find, typed, corrected, expected):
    results = find(typed)
    assert (results.corrected, ids(results)[0]) == (corrected, expected)
    assert any(piece.match for piece in results.hits[0].snippet)


def test_what_is_not_corrected(find):
    assert find("Ukrane", correct=False).total == find('"Ukrane"').total == find("dig").total == 0
    assert find("covid18").total == 0


def test_too_little_widens_the_search_and_says_so(find):
    results = find("Ukraine dog")
    assert (sorted(ids(results)), results.widened) == (["inflected", "owner"], True)
    assert find("Ukraine dog", words="all").total == 0
    three = find("south africa election")
    assert (ids(three)[0], three.total, three.widened) == ("south", 4, True)
    assert sorted(ids(find("予算地震"))) == ["narrow", "tokyo"]


def test_a_filter_never_changes_how_the_words_are_taken(find):
    assert ids(find("Ukraine dog", keyword=["owner"])) == ["owner"]
    outside = find("South Korea", keyword=["south"])
    assert (outside.total, outside.widened) == (0, False)


def test_a_question_needs_only_some_of_its_words(find):
    results = find("which governors have been voting on exporting goods from African ports?", correct=False)
    assert (sorted(ids(results)), results.widened) == (["accent", "phrase", "south"], False)


def test_vague_words_count_for_little_in_a_question(search, module_cluster, library):
    documents = {"vague": {"text": "Especially available."}, "apt": {"text": "Old harbour."}}
    name = create(module_cluster, f"{library}-vague", documents)
    assert ids(search("especially which berths are available in a sheltered harbour", name)) == [
        "apt",
        "vague",
    ]


def test_a_question_whose_quotation_is_nowhere_is_widened(find):
    question = 'which governors of islands left office after "{}" protests began?'
    assert ids(find(question.format("the cafe"), correct=False)) == ["accent"]
    results = find(question.format("massive"), correct=False)
    assert (ids(results), results.widened) == (["accent"], True)


def test_a_finished_word_finds_the_same_while_typing(find):
    assert ids(find("wind", partial=True)) == ids(find("wind"))
    assert ids(find("turbine", partial=True)) == ids(find("turbine"))
    assert sorted(ids(find("dog ward", partial=True))) == ["owner", "ward"]
    assert ids(find("dog war", partial=True)) == ids(find("dog war"))
    assert [find(typed, partial=True).corrected for typed in ("Govre", "ofici")] == ["Governor", "officials"]
    assert find("Govre").total == 0
    unfinished = find("south kor", partial=True)
    assert (sorted(ids(unfinished)), unfinished.corrected) == (["apart", "phrase"], None)


@pytest.mark.full_distribution
def test_an_analyser_with_its_own_stems_and_stop_words(search, module_cluster, library):
    mapping = MAPPING | {field: {"type": "text", "analyzer": "french"} for field in ("title", "text")}
    documents = {"1": {"text": "Les gouvernements sont tombés pendant la guerre, et le pays avec eux."}}
    name = create(module_cluster, f"{library}-french", documents, mapping=mapping)
    assert ids(search("le gouvernement", name, words="all")) == ["1"]
    assert search("gouvrenements", name).corrected == "gouvernements"


@pytest.mark.full_distribution
def test_forms_that_an_analyser_joins_count_once(search, module_cluster, library):
    mapping = MAPPING | {"text": {"type": "text", "analyzer": "english"}}
    name = create(module_cluster, f"{library}-english", {"1": {"text": "Ships."}}, mapping=mapping)
    [singular], [plural] = (search(word, name, boost=False).hits for word in ("ship", "ships"))
    assert singular.score == plural.score


OTHER_LANGUAGES = {
    "zh": (
        ["上海的和服商店正在改变。", "再加上海外的产品和服务。"],
        ["上海", "和服", "上海的商店", "商店上海"],
    ),
    "ko": (["서울에서 큰 지진이 발생했다고 한다.", "부산의 날씨는 오늘도 맑다."], ["지진", "서울의 지진"]),
    "ru": (
        ["Результаты выборов в Москве уже известны.", "Это был выборочный опрос."],
        ["выборы", "Москва выборы"],
    ),
    "sv": (
        ["Regeringen har lagt fram sin budget och den är stor.", "Det är inte så kallt i dag."],
        ["regering"],
    ),
}


@pytest.mark.parametrize("language", OTHER_LANGUAGES)
def test_other_languages_match_by_whole_words_in_any_form(search, module_cluster, library, language):
    texts, queries = OTHER_LANGUAGES[language]
    documents = {str(number): {"text": text} for number, text in enumerate(texts)}
    name = create(module_cluster, f"{library}-{language}", documents, mapping={})
    for query in queries:
        results = search(query, name)
        assert (ids(results), results.widened, results.corrected) == (["0"], False, None), query
        assert any(piece.match for piece in results.hits[0].snippet), query
