import pytest
from hypothesis import given
from hypothesis import strategies as st

from swkeys.search.text.forms import folded, inflections
from swkeys.search.text.syntax import parse


@pytest.mark.parametrize(
    ("typed", "words", "phrases", "excluded"),
    [
        ('"New York" mayor -Brooklyn', ["mayor"], ["New York"], ["Brooklyn"]),
        ('“heat pump” -"air source"', [], ["heat pump"], ["air source"]),
        ("「東京都」の地震", ["地震"], ["東京都"], []),
        ('27" monitor, 24" stand', ["27", "monitor", "24", "stand"], [], []),
        ('an "open quote', ["open", "quote"], [], []),
        ("-5 degrees --force - covid-19", ["5", "degrees", "force", "covid-19"], [], []),
        ("title:x AND (y*)", ["title:x", "y"], [], []),
        ("the WHO and IT", ["WHO", "IT"], [], []),
        ("WHO IS THE MAYOR", ["MAYOR"], [], []),
        ("C++, C#?", ["C++", "C#"], [], []),
        ("the who", ["the", "who"], [], []),
        ("ＮＨＫ　ｳｲﾙｽ", ["NHK", "ウイルス"], [], []),
        ("3月11日 みずほ銀行", ["3月11日", "みずほ銀行"], [], []),
        ("地震の被害はどこですか", ["地震", "被害"], [], []),
        ("हिन्दी?", ["हिन्दी"], [], []),
    ],
)
def test_quotes_and_minus_are_the_only_syntax(typed, words, phrases, excluded):
    query = parse(typed)
    assert [list(query.words), list(query.phrases), list(query.excluded)] == [words, phrases, excluded]


def test_a_correction_leaves_phrases_and_exclusions_alone():
    query = parse('yrok, "yrok" -yrok').respelled({"yrok": "york"})
    assert query.typed == 'york, "yrok" -yrok'


@pytest.mark.parametrize(
    ("singular", "plural", "language"),
    [
        ("election", "elections", "en"),
        ("city", "cities", "en"),
        ("dress", "dresses", "en"),
        ("house", "houses", "en"),
        ("tomato", "tomatoes", "en"),
        ("woman", "women", "en"),
        ("journal", "journaux", "fr"),
        ("wahl", "wahlen", "de"),
        ("elección", "elecciones", "es"),
        ("eleição", "eleições", "pt"),
        ("governo", "governi", "it"),
        ("verkiezing", "verkiezingen", "nl"),
    ],
)
def test_singular_and_plural_lead_to_each_other(singular, plural, language):
    assert plural in inflections(singular, (language,))
    assert singular in inflections(plural, (language,))


def test_a_word_that_only_looks_plural_is_left_alone():
    assert "new" not in inflections("news", ("en",))
    assert "news" not in inflections("new", ("en",))


@given(st.text(max_size=40) | st.text('"“ -aİß電のｶﾞ\n', max_size=40))
def test_any_text_is_read_and_folded_in_place(text):
    query = parse(text)
    assert all(piece and piece in query.typed for piece in (*query.words, *query.phrases, *query.excluded))
    assert len(folded(text)) == len(text)
