"""What holds for any input, and users' own lists."""

import gc
import json
import pydoc_data.topics
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from swkeys import Document, Extractor, Options, SwkeysError, TextError
from swkeys.keywords.core import version
from swkeys.keywords.core.options import LANGUAGES
from swkeys.keywords.core.registry import METHODS
from swkeys.keywords.core.version import DATA
from swkeys.keywords.terms import corpus
from swkeys.keywords.terms.corpus import Corpus
from tests.keywords.test_text_cases import REEF, tags


class Known:
    """Frequencies of 100 documents: of words from a table, and of phrases from an empty sample."""

    def __init__(self, **df):
        self.df = df

    def documents(self):
        return 100

    def of_words(self, words):
        return [self.df.get(word, 10) for word in words]

    def sample(self):
        return Corpus()


PROSE = [text for _, text in sorted(pydoc_data.topics.topics.items())][:40]
ODDITIES = "of the US .NET C++ l' 's e-mail SVMs - . , ( <p> &amp; http:// 東京 の 都 ー ・ é İ 12 A. de Ann"
PIECES = [*REEF.split()[:20], *ODDITIES.split()]
texts = st.lists(
    st.sampled_from(PIECES) | st.sampled_from([" ", " ", " ", "\n"]) | st.text(st.characters(), max_size=3)
).map("".join)


@settings(max_examples=400, deadline=None)
@given(st.lists(texts, max_size=4), st.sampled_from(["blend"] * 8 + [*METHODS]), st.sampled_from(LANGUAGES))
def test_any_text_gives_keywords_that_an_index_accepts(documents, method, language):
    options = Options(
        method=method, language=language, top=5, f0=1, blocked=("reef",), synonyms={"warm ocean": "Sea"}
    )
    extractor = Extractor(options)
    results = extractor.extract_many(documents, Known())
    assert len(results) == len(documents)
    for document, keywords in zip(documents, results, strict=True):
        if isinstance(keywords, TextError):
            continue
        weights = [weight for _, weight in keywords]
        assert len({text for text, _ in keywords}) == len(keywords) <= 5
        assert weights == sorted(weights, reverse=True)
        assert all(0.001 <= weight <= 1 for weight in weights)
        assert all(text and text == text.strip() and text.isprintable() for text, _ in keywords)
        assert extractor.extract(document, Known()) == keywords


@pytest.mark.parametrize("method", ["blend", "small-world", "tf-idf"])
def test_keywords_do_not_depend_on_the_batch(method):
    extractor = Extractor(Options(method=method))
    corpus, together = extractor.count(PROSE), extractor.extract_many(PROSE)
    assert [extractor.extract(text, corpus) for text in PROSE] == together
    assert extractor.extract_many(PROSE[::-1]) == together[::-1]


@pytest.mark.parametrize("method", METHODS)
def test_explain_gives_the_keywords_of_extract(method):
    extractor = Extractor(Options(method=method))
    explanation = extractor.explain(PROSE[1])
    assert [(keyword.text, keyword.weight) for keyword in explanation.keywords] == extractor.extract(PROSE[1])
    assert all({"frequency", "contribution", "idf"} <= {*keyword.signals} for keyword in explanation.keywords)
    assert all(0 <= first < second < len(explanation.nodes) for first, second in explanation.links)
    assert explanation.statistics.L > 1


def test_a_word_in_every_document_sinks():
    text = "The turbine and the gearbox were replaced. The turbine and the gearbox are quiet."
    extractor = Extractor(Options(subjects=False))
    first = dict(extractor.extract(text, Known(turbine=100, gearbox=2)))
    second = dict(extractor.extract(text, Known(turbine=2, gearbox=100)))
    assert first.get("turbine", 0) < second["turbine"] - 0.1
    assert second.get("gearbox", 0) < first["gearbox"] - 0.1


def test_every_tag_is_a_term_of_the_query_that_spells_it():
    extractor = Extractor(Options(language="en"))
    for keywords in extractor.extract_many(PROSE):
        for text, _ in keywords:
            assert text in extractor.query_terms(text)


@pytest.mark.parametrize(
    ("query", "tag"),
    [
        ("Cheap SOLAR PANELS", "solar panel"),
        ("learn Node.js", "node.js"),
        ("steve jobs", "steve jobs"),
        ("電気自動車の補助金", "補助金"),
        ("les élections présidentielles", "élection présidentielle"),
    ],
)
def test_queries_are_spelled_as_tags_are(query, tag):
    assert tag in Extractor().query_terms(query)


def test_stop_words_are_in_no_tag():
    assert tags("Acme servers are fast. We like Acme.", stop_words=("ACME",)) == ["server"]


def test_protected_terms_are_kept_whole_and_as_spelled():
    found = tags(
        "We saw The Who on windows 10, and we write Go. Then we go home.",
        protected=("The Who", "Windows 10", "Go"),
    )
    assert {*found[:3]} == {"The Who", "Windows 10", "Go"}
    assert tags("We go to Windows 11.", protected=("Go", "Windows 10")) == ["windows 11"]


@pytest.mark.parametrize("method", ["blend", "tf"])
def test_synonyms_are_counted_as_one_tag(method):
    options = Options(method=method, synonyms={"k8s": "Kubernetes", "kube": "Kubernetes"})
    explanation = Extractor(options).explain("We moved to k8s. Kube is large, but kubernetes is popular.")
    assert (explanation.keywords[0].text, explanation.keywords[0].signals["frequency"]) == ("Kubernetes", 3)
    assert Extractor(options).query_terms("K8s") == ["Kubernetes"]


def test_lists_work_in_japanese():
    found = tags("東京都は電気自動車の補助金を増やす。", blocked=("東京都",), synonyms={"電気自動車": "EV"})
    assert sorted(found) == ["EV", "補助金"]


def test_the_title_counts():
    body = "The pump and the valve were checked."
    assert tags(Document(body, title="The valve"))[0] == "valve"
    assert tags(Document(body, title="The pump"))[0] == "pump"


def test_phrase_length_is_a_limit():
    assert max(len(tag.split()) for tag in tags(REEF, phrase_length=2)) == 2


@pytest.mark.parametrize(
    "wrong",
    [
        {"method": "best"},
        {"top": 0},
        {"k0": "4"},
        {"blocked": "privacy"},
        {"protected": ["a\nb"]},
        {"synonyms": {"a": ""}},
    ],
)
def test_bad_options_are_refused(wrong):
    with pytest.raises(SwkeysError):
        Options(**wrong)


def test_options_survive_storing_and_any_change_shows_in_the_digest():
    options = Options(top=5, blocked=("b", "a"), synonyms={"x": "y"})
    assert Options.from_dict(json.loads(json.dumps(options.to_dict()))) == options
    assert options.digest() == Options(top=5, blocked=("a", "b"), synonyms={"x": "y"}, k0=4).digest()
    assert options.digest() != Options(top=5, blocked=("a",), synonyms={"x": "y"}).digest()


def test_the_data_leaves_the_wheel_under_20_megabytes():
    assert sum(path.stat().st_size for path in DATA.iterdir()) <= 19_000_000


@pytest.mark.parametrize("changed", ["tagger.npz", "CREDITS.md", "algorithm", "simplemma"])
def test_the_model_version_follows_only_what_decides_tags(changed, tmp_path, monkeypatch):
    released, installed = version.model_version(), version.metadata.version
    monkeypatch.setattr(version, "DATA", copy := shutil.copytree(DATA, tmp_path / "data"))
    assert version.model_version.__wrapped__() == released
    if changed == "algorithm":
        monkeypatch.setattr(version, "ALGORITHM", version.ALGORITHM + 1)
    elif changed == "simplemma":
        monkeypatch.setattr(
            version.metadata, "version", lambda name: installed(name) + "1" * (name == changed)
        )
    else:
        (copy / changed).write_bytes((copy / changed).read_bytes() + b"\n")
    assert (version.model_version.__wrapped__() == released) == (changed == "CREDITS.md")


@pytest.mark.parametrize("most_kept", [50, 300_000])
def test_kept_word_counts_change_no_result(monkeypatch, most_kept):
    class ByLetters(Known):
        def of_words(self, words):
            return [sum(map(ord, word)) % 100 for word in words]

    monkeypatch.setattr(corpus, "_MOST_WORDS_KEPT", most_kept)
    extractor, kept = Extractor(), corpus.AskedCounts(ByLetters())
    for text in [
        *PROSE,
        "The e-mail server, the Email server and the E-Mail servers of the US sent us mail.",
    ]:
        assert extractor.extract_many([text], kept) == extractor.extract_many([text], ByLetters())


@pytest.mark.parametrize("switch", [gc.disable, gc.enable])
def test_the_garbage_collector_is_left_as_it_was(switch):
    switch()
    try:
        Extractor().extract(REEF)
        assert gc.isenabled() == (switch is gc.enable)
    finally:
        gc.enable()
