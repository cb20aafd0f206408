from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from swkeys import (
    Document,
    Extractor,
    Keyword,
    Options,
    Profile,
    SwkeysError,
    TextError,
    Vocabulary,
    fetch_encoder,
)
from tests.learning.tickets import CATEGORIES, CORN, REQUESTS, THESAURUS, texts
from tests.support.encoders import ENCODER


def tags(labels, text, **options):
    return texts(Extractor(Options(**options), vocabulary=Vocabulary(labels)).extract(text))


def mentions(label, text):
    explained = Extractor(vocabulary=Vocabulary([label])).explain(text, tags=[Keyword(label, 1)])
    return explained.keywords[0].signals["frequency"]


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
        ("Colour theory", "This is a course in color theory."),
        ("Organizations", "These organisations help."),
        ("Leukemia, Myeloid, Acute", "Acute myeloid leukaemia is rare."),
        ("Health & Safety", "Health and safety come first."),
        ("Research and development", "We spend more on research & development."),
        ("Wärmepumpe", "Die Wärmepumpen sind leise und werden in vielen Häusern eingebaut."),
        ("énergie solaire", "Les énergies solaires sont de plus en plus utilisées dans les villes."),
        ("солнечная батарея", "Мы установили солнечные батареи на крыше нашего дома."),
        ("電気自動車", "電気自動車の充電設備を整備する。"),
        ("太阳能", "我们在屋顶上安装了太阳能设备，这样可以节省很多电费。"),
    ],
)
def test_a_label_is_found_in_any_inflection_and_keeps_its_spelling(label, text):
    assert tags([label, "Zebras"], text) == [label]
    assert mentions(label, text) == 1


@pytest.mark.parametrize(
    ("label", "text"),
    [
        ("Animals", "The animation is smooth."),
        ("Training", "The train is late."),
        ("AIDS", "The ministry gives aid."),
        ("Go", "We go to the shop."),
        ("Beans", "It may be an error."),
    ],
)
def test_a_look_alike_is_not_a_mention(label, text):
    assert tags([label, "Zebras"], text) == []
    assert mentions(label, text) == 0


def test_a_mention_does_not_span_two_sentences():
    assert mentions("Heat pumps", "We felt the heat. Pumps were running.") == 0


@pytest.mark.parametrize(
    ("labels", "text", "wanted"),
    [
        (
            "Desserts|Sports|Finance",
            "Whisk the eggs with sugar, and serve the cake with custard.",
            "Desserts",
        ),
        (
            "Automobiles|Aircraft|Ships",
            "My car would not start, so the garage changed its spark plugs.",
            "Automobiles",
        ),
        (
            "Neuroscience|Economics|Music",
            "Why do we dream? In sleep, the neurons of the cortex fire.",
            "Neuroscience",
        ),
        ("Desserts|Sports|Finance", "The kernel panics when the driver is unloaded twice.", ""),
        ("France|Cooking", "Italy raised its pension age. Protests in Rome went on.", ""),
        ("Cats|Dogs|Horses", "My cat scratches the sofa. How do I train a cat?", "Cats"),
        ("Mercury (planet)|Mercury (element)", "Mercury is toxic, and pollutes water.", "Mercury (element)"),
        ("Mercury (planet)|Mercury (element)", "Mercury orbits the sun in 88 days.", "Mercury (planet)"),
        ("Chairs|Meetings", "She will chair the meeting.", "Meetings"),
        ("Fairs|Bags", "This bag is a fair deal, and its price is fair.", "Bags"),
        ("Dogs|Hot dogs", "Hot dogs for sale. We grill hot dogs all day.", "Hot dogs"),
        ("XJ9000|ZT200", "The XJ9000 overheats.", "XJ9000"),
    ],
)
def test_a_label_is_found_by_its_meaning_and_not_in_another_sense(labels, text, wanted):
    assert "|".join(tags(labels.split("|"), text)) == wanted


@pytest.mark.parametrize("encoder", [None, ENCODER])
def test_described_categories_sort_every_document(encoder):
    options = Options(top=1, encoder=encoder and fetch_encoder(encoder))
    unrelated = ["Knead the dough and bake it.", "", "Das Wetter ist heute wirklich sehr schön und warm."]
    found = Extractor(options, vocabulary=CATEGORIES).extract_many([*REQUESTS, *unrelated])
    assert [*map(texts, found)] == [*([label] for label in REQUESTS.values()), [], [], []]
    found = Extractor(replace(options, min_weight=0), vocabulary=CATEGORIES).extract_many(unrelated)
    assert [*map(len, found)] == [1, 1, 1]


@pytest.mark.parametrize(
    ("label", "meant", "other"),
    [
        (
            "Banks",
            "The bank refused my loan, and then charged a fee on my savings account.",
            "The anglers sat on the bank all day and caught three trout.",
        ),
        (
            "Plants",
            "These plants need little water, and flower in June.",
            "The plant employs 900 workers and assembles trucks in three shifts.",
        ),
    ],
)
def test_a_word_with_several_senses_is_no_tag_where_nothing_around_it_fits(label, meant, other):
    found = Extractor(vocabulary=Vocabulary([label])).extract_many([other, meant, f"The {label.lower()}."])
    assert [*map(texts, found)] == [[], [label], [label]]


def test_similar_documents_help_to_sort_one_that_has_nothing_of_a_description():
    known = [f"Pelican parcel {word} is late." for word in "abcdefghijk"]
    collection = [*(f"Refund Walrus invoice {word}." for word in "abcdefghijk"), *known]
    options = Options(top=1, min_weight=0)
    profile = Profile.from_bytes(Extractor(options, vocabulary=CATEGORIES).learn(collection).to_bytes())
    found = Extractor(options, profile, vocabulary=CATEGORIES).extract_many(
        ["Pelican again.", "Walrus again."]
    )
    assert [*map(texts, found)] == [["Delivery"], ["Billing"]]
    assert Extractor().learn(collection).vectors is None


def test_without_vectors_the_words_of_a_description_sort_a_document():
    descriptions = ["Rechnungen, Gebühren und Erstattungen", "Verspätete oder beschädigte Pakete"]
    extractor = Extractor(vocabulary=Vocabulary(["Abrechnung", "Versand"], descriptions=descriptions))
    assert texts(extractor.extract("Mein Paket ist nicht angekommen, und ich warte seit Wochen.")) == [
        "Versand"
    ]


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
