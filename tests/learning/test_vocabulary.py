import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from swkeys import Document, Extractor, Options, SwkeysError, TextError, Vocabulary
from tests.learning.tickets import CORN, THESAURUS, texts


def tags(labels, text, **options):
    return texts(Extractor(Options(**options), vocabulary=Vocabulary(labels)).extract(text))


@pytest.fixture(scope="module")
def farm(tmp_path_factory):
    (path := tmp_path_factory.mktemp("farm") / "farm.ttl").write_text(THESAURUS, "utf-8")
    return Vocabulary.read(path)


@pytest.mark.parametrize(
    ("label", "text"),
    [
        ("Women", "A woman runs the farm."),
        ("Data sets", "We publish a dataset."),
        ("food-safety", "This is about food safety."),
        ("food_safety", "This is about food safety."),
        ("Baking", "How long should I bake the bread?"),
        ("mercury (planet)", "Mercury is close to the sun."),
        ("C++", "The compiler is written in C++."),
        ("Right to food", "The right to food is in the law."),
        ("Wärmepumpe", "Die Wärmepumpen sind leise und werden in vielen Häusern eingebaut."),
        ("énergie solaire", "Les énergies solaires sont de plus en plus utilisées dans les villes."),
        ("солнечная батарея", "Мы установили солнечные батареи на крыше нашего дома."),
        ("電気自動車", "電気自動車の充電設備を整備する。"),
        ("太阳能", "我们在屋顶上安装了太阳能设备，这样可以节省很多电费。"),
    ],
)
def test_a_label_is_found_in_any_inflection_and_keeps_its_spelling(label, text):
    assert tags([label, "Zebras"], text, min_weight=0) == [label]


@pytest.mark.parametrize(
    ("label", "text"),
    [
        ("Animals", "The animation is smooth."),
        ("Training", "The train is late."),
        ("AIDS", "The ministry gives aid."),
        ("Go", "We go to the shop."),
        ("Beans", "It may be an error."),
        ("Heat pumps", "We felt the heat. Pumps were running."),
    ],
)
def test_a_look_alike_is_not_a_mention(label, text):
    assert tags([label, "Zebras"], text, min_weight=0) == []


def test_a_passing_mention_is_no_tag():
    labels = ["memory", "garbage collection", "compiler"]
    text = (
        "The compiler inlines small functions. It uses some memory and garbage collection. "
        "The compiler unrolls loops, and then the compiler writes machine code."
    )
    assert tags(labels, text) == ["compiler"]
    assert len(tags(labels, text, min_weight=0)) == 3
    assert tags(labels, Document("The process grows until it is killed.", "Memory leak")) == ["memory"]


def test_free_keywords_stand_beside_concepts_and_never_repeat_one(farm):
    assert texts(Extractor(vocabulary=farm).extract(CORN)) == ["Maize"]
    found = texts(Extractor(Options(free_keywords=True, min_weight=0), vocabulary=farm).extract(CORN))
    assert {"Maize", "silo"} <= {*found}
    assert "corn" not in found


def test_a_label_in_another_language_finds_its_concept(farm):
    text = (
        "Le blé est la première culture de la région. Le prix du blé a baissé et les champs de blé reculent."
    )
    assert texts(Extractor(vocabulary=farm).extract(text))[0] == "Wheat"


def test_lists_queries_and_explanations_know_concepts(farm):
    assert not Extractor(Options(blocked=("maize",)), vocabulary=farm).extract(CORN)
    assert texts(Extractor(Options(synonyms={"Maize": "Sweetcorn"}), vocabulary=farm).extract(CORN)) == [
        "Sweetcorn"
    ]
    extractor = Extractor(vocabulary=farm)
    assert extractor.spell("corn") == "Maize"
    assert {"Maize", "Droughts"} <= {*extractor.query_terms("corn in a drought")}
    (explained,) = extractor.explain(CORN).keywords
    assert (explained.text, explained.signals["frequency"]) == ("Maize", 3)
    assert "The document mentions it 3 times." in explained.reasons
    with pytest.raises(SwkeysError, match="Choose blend"):
        Extractor(Options(method="tf"), vocabulary=farm)


_WORDS = "corn|Wheat|of|the|-|.|(|)|http://a.b|電気|blé|3|baking|\n\n|!?"
_PIECES = st.lists(st.sampled_from(_WORDS.split("|")), max_size=12)


@settings(max_examples=40)
@given(st.lists(_PIECES.map(" ".join), min_size=1, max_size=5), st.lists(_PIECES.map(" ".join), max_size=4))
def test_any_labels_and_texts_give_distinct_labels_best_first(labels, documents):
    extractor = Extractor(Options(min_weight=0, top=3), vocabulary=Vocabulary(labels))
    for result in extractor.extract_many(documents):
        if not isinstance(result, TextError):
            weights = [weight for _, weight in result]
            assert len({*texts(result)} & {*labels}) == len(result) <= 3
            assert weights == sorted(weights, reverse=True)
            assert all(0 < weight <= 1 for weight in weights)
