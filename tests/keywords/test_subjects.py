"""Subjects that a text doesn't name, and the other uses that the default method makes of meaning."""

import random
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from swkeys import Document, Extractor, Options, SwkeysError, Vocabulary, fetch_encoder
from swkeys.keywords.taggers.subjects.listing import SubjectList, shipped_subjects
from tests.support.encoders import ENCODER
from tests.support.prose import article

GOALIE = (
    "The goalie stopped the puck on every power play, and the NHL team reached the Stanley Cup playoffs "
    "after a slapshot in overtime."
)
TEXTS = [
    GOALIE,
    "My sourdough starter doubles overnight, but the loaf comes out flat and the crust is pale.",
    "The landlord kept our deposit although the lease had ended and the tenant before us broke the door.",
    "Her insulin dose was raised because her blood sugar stayed high, and she now takes metformin.",
    "The priest read from the gospel, and the congregation prayed before communion.",
    "Two men broke into the shop at night, stole the till and fled before the police came.",
    "Die Wärmepumpe heizt das ganze Haus, und der Strom kommt vom Dach.",
]


def tags(text, **options):
    return [keyword.text for keyword in Extractor(Options(**options)).extract(text)]


@pytest.mark.parametrize("encoder", [None, ENCODER])
def test_a_text_gets_a_subject_that_it_does_not_name(encoder):
    encoder = encoder and fetch_encoder(encoder)
    assert "hockey" in tags(GOALIE, encoder=encoder)
    assert "hockey" not in tags(GOALIE, encoder=encoder, subjects=False)


def test_only_the_default_method_on_english_gives_subjects():
    assert "hockey" not in tags(GOALIE, method="tf-idf")
    assert tags(TEXTS[-1], min_weight=0) == tags(TEXTS[-1], min_weight=0, subjects=False)
    listed = Extractor(Options(free_keywords=True), vocabulary=Vocabulary(["bicycle"]))
    assert "hockey" not in dict(listed.extract(GOALIE))
    with pytest.raises(SwkeysError, match="True or False"):
        Options(subjects="no")


def test_the_reason_for_a_subject_quotes_the_document():
    (hockey,) = (keyword for keyword in Extractor().explain(GOALIE).keywords if keyword.text == "hockey")
    quoted = " ".join(hockey.reasons).split('"')[1::2]
    assert quoted
    assert all(words in GOALIE.lower() for words in quoted)


def test_the_owners_lists_hold_for_subjects():
    for ruled_out in ({"blocked": ["Hockey"]}, {"blocked": ["hock*"]}, {"stop_words": ["hockey"]}):
        assert "hockey" not in tags(GOALIE, **ruled_out)
    for renaming in ({"synonyms": {"hockey": "Ice Sports"}}, {"renamed": {"hockey": "Ice Sports"}}):
        explained = Extractor(Options(**renaming)).explain(GOALIE).keywords
        assert '"' in {keyword.text: keyword.reasons[0] for keyword in explained}["Ice Sports"]
    labels = shipped_subjects().broad_labels(Options(blocked=["desserts"], phrase_length=1))
    assert "dessert" not in labels
    assert not any(" " in label for label in labels)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(sorted(shipped_subjects().sensitive)), min_size=1, max_size=6))
def test_at_most_three_subjects_are_added_and_none_is_sensitive(named):
    text = f"{TEXTS[3]} We talked about {', and '.join(named)}."
    added = {*tags(text, min_weight=0, top=70)} - {*tags(text, min_weight=0, top=70, subjects=False)}
    assert len(added) <= 3
    assert added.isdisjoint(shipped_subjects().sensitive)


def test_what_stands_under_a_sensitive_heading_is_never_inferred():
    lines = ["# health > !cancer > skin cancer", "melanoma", "", "# health > sleep", "nap"]
    subjects = SubjectList(lines)
    assert subjects.labels[: subjects.broad] == ["health", "sleep"]
    assert {"diabetes", "religion", "sexuality", "crime"} <= shipped_subjects().sensitive


def test_a_subject_is_spelled_as_it_is_where_a_text_names_it():
    subjects, extractor = shipped_subjects(), Extractor()
    assert [label for label in subjects.labels[: subjects.broad] if extractor.spell(label) != label] == []


def test_tags_and_weights_do_not_depend_on_the_batch():
    documents = [*TEXTS, *(Document(**article(random.Random(seed))) for seed in range(70))]
    extractor = Extractor(Options(min_weight=0))
    corpus = extractor.count(documents)
    together = extractor.extract_many(documents, corpus)
    assert extractor.extract_many(documents[::-1], corpus)[::-1] == together
    assert [extractor.extract(document, corpus) for document in documents] == together


def test_a_tag_that_repeats_a_better_one_in_another_form_is_dropped():
    text = (
        "Garbage collection pauses the program. We tuned garbage collection for Windows 10 and Windows 11. "
        "The garbage collector now runs in the background, and the garbage collector frees more memory."
    )
    found = tags(text, min_weight=0)
    assert len({"garbage collection", "garbage collector"} & {*found}) == 1
    assert {"windows 10", "windows 11"} <= {*found}
    both = ("garbage collection", "garbage collector")
    assert {*both} <= {*tags(text, protected=both)}


def test_an_ordinary_text_of_thirty_words_gets_a_tag():
    text = (
        "I wanted to let you know that we had a look at it over the weekend, and it seems to be much the "
        "same as before, so there is no need to do anything about the situation for now."
    )
    assert len(tags(text)) == 1
    assert tags(text, min_weight=0.5) == []


def test_a_collections_own_name_is_not_its_commonest_tag():
    forms = ["Zorvella sent it. {}", "{} I wrote to Zorvella.", "{} That is why Zorvella called.", "{}"]
    texts = [forms[seed % 4].format(article(random.Random(seed))["text"]) for seed in range(200)]
    counts = Counter(text for found in Extractor().extract_many(texts) for text, _ in found)
    assert "zorvella" not in dict(counts.most_common(10))
