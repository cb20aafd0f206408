import pytest

from swkeys import Extractor, Options, TextError
from swkeys.keywords.text.languages.registry import language_of
from tests.keywords.test_extractor import Known
from tests.keywords.test_text_cases import tags

TEXTS = {
    "en": "The government passed new laws on solar panels and climate change during the night.",
    "fr": "Les élections présidentielles ont lieu en France. "
    "Le gouvernement a parlé des journaux et de l'économie.",
    "de": "Die erneuerbaren Energien wachsen in Deutschland. Die Regierung fördert den Bau von Häusern.",
    "es": "Las elecciones presidenciales se celebran en España. "
    "El gobierno aprobó leyes sobre los paneles solares.",
    "pt": "O Brasil terá eleições presidenciais. "
    "O governo aprovou leis sobre os painéis solares e a educação.",
    "ja": "Node.jsとC++でGoogle Cloudの機械学習を使う。",
}
EXPECTED = {
    "en": {"solar panel", "climate change"},
    "fr": {"élection présidentielle", "france", "journal", "économie"},
    "de": {"erneuerbare energie", "deutschland", "haus"},
    "es": {"elección presidencial", "españa", "ley", "panel solar"},
    "pt": {"eleição presidencial", "brasil", "lei", "painel solar"},
    "ja": {"node.js", "c++", "google cloud", "機械学習"},
}


def test_a_mixed_batch_is_read_in_each_documents_language():
    extractor = Extractor(Options(min_weight=0))
    for (language, text), keywords in zip(TEXTS.items(), extractor.extract_many(TEXTS.values()), strict=True):
        assert extractor.explain(text).language == language
        assert EXPECTED[language] <= {keyword.text for keyword in keywords}


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("รัฐบาลประกาศนโยบายใหม่เกี่ยวกับพลังงานแสงอาทิตย์", "Thai"),
        ("ప్రభుత్వం సౌర విద్యుత్ గురించి కొత్త చట్టాన్ని ఆమోదించింది.", "Telugu"),
    ],
)
def test_another_language_is_reported(text, name):
    with pytest.raises(TextError, match=name):
        tags(text)


def test_names_alone_are_not_taken_for_another_language():
    assert "giuseppe verdi" in tags(
        "Giuseppe Verdi, Giacomo Puccini, Gaetano Donizetti, Vincenzo Bellini, Gioachino Rossini"
    )


def test_a_set_language_is_not_detected():
    assert Extractor(Options(language="fr")).explain(TEXTS["en"]).language == "fr"


def test_japanese_df_comes_from_the_sample():
    extractor, frequencies = Extractor(), Known()
    frequencies.of_words = None
    frequencies.sample = lambda: extractor.count(["電気自動車が走る。"] * 50)
    keywords = extractor.explain("東京都は電気自動車の補助金を増やす。", frequencies).keywords
    idf = {keyword.text: keyword.signals["idf"] for keyword in keywords}
    assert idf["電気自動車"] < 1 < idf["東京都"]


def test_japanese_sentences_end_at_their_own_full_stop():
    explanation = Extractor(Options(method="degree", f0=1)).explain("犬と猫を見た。山と川を見た。")
    linked = {frozenset(explanation.nodes[node].term for node in link) for link in explanation.links}
    assert linked == {frozenset("犬猫"), frozenset("山川")}


def test_long_japanese_text_with_no_sentence_end():
    assert tags("電気自動車と補助金と" * 20_000)[0] in ("電気自動車", "補助金")


def test_japanese_without_its_extra_names_the_extra(monkeypatch):
    monkeypatch.setattr(language_of("ja"), "_is_installed", False)
    japanese, english = Extractor().extract_many([TEXTS["ja"], TEXTS["en"]])
    assert "[ja]" in str(japanese)
    assert english


def test_greek_symbols_do_not_make_a_table_greek():
    assert (
        Extractor().explain("run τ τ adjr DKL ρ(y, ˜y) ρ(y, yµ) αβ γδ λμ trec 0.2 robst εσ tfidf").language
        == "en"
    )


def test_a_value_that_fills_a_table_does_not_outweigh_the_prose():
    rows = "\n".join(f"{number} GENE{number}  0  NA  NA  NA  NA" for number in range(4))
    question = "I would like to remove all of the rows in this table that have a missing value."
    assert Extractor().explain(f"{question}\n\n{rows}").language == "en"
