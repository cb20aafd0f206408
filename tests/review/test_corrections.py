"""Corrections as a layer on a tagger, with no cluster."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from swkeys import Document, Extractor, Options, SwkeysError, Vocabulary
from swkeys.keywords.core.types import Keyword, TextError
from swkeys.keywords.fitting.corrections import Review, learn_corrections, review_order
from swkeys.keywords.taggers.corrections.contents import words_of_tags
from swkeys.keywords.taggers.corrections.layer import Corrections
from swkeys.keywords.taggers.decided import Choices
from tests.review.desk import ticket

TOPICS = ("invoice", "printer", "garden")
TICKETS = {topic: [Document(**ticket(topic, number)) for number in range(12)] for topic in TOPICS}
ALL = [document for documents in TICKETS.values() for document in documents]


def learned(below, documents, choices):
    found, contents = below.with_contents(documents)
    corrections = learn_corrections(
        [Review(own, choices) for own in found], contents, below.with_contents(ALL)[1]
    )
    return Corrections.from_bytes(corrections.to_bytes())


def tags(extractor, document):
    return [text for text, _ in extractor.extract(document)]


def test_they_apply_on_a_vocabulary_and_obey_the_lists(tmp_path):
    (tmp_path / "tags.txt").write_text("\n".join((*TOPICS, "refund", "toner")))
    vocabulary = Vocabulary.read(tmp_path / "tags.txt")
    below = Extractor(vocabulary=vocabulary)
    corrections = learned(below, TICKETS["printer"][:6], Choices(added=("hardware",), removed=("printer",)))
    above, unseen = Extractor(vocabulary=vocabulary, corrections=corrections), TICKETS["printer"][-1]
    assert "printer" in tags(below, unseen) and {"printer", "hardware"} & {*tags(above, unseen)} == {
        "hardware"
    }
    assert all(above.extract(other) == below.extract(other) for other in TICKETS["garden"])
    sorting = Extractor(Options(top=1, min_weight=0), vocabulary=vocabulary, corrections=corrections)
    assert [tags(sorting, document) for document in (unseen, TICKETS["garden"][0])] == [
        ["hardware"],
        ["garden"],
    ]
    renaming = Extractor(Options(renamed={"hardware": "devices"}), corrections=corrections)
    blocking = Extractor(Options(blocked=("hardware",)), corrections=corrections)
    assert "devices" in tags(renaming, unseen) and "hardware" not in tags(blocking, unseen)


def test_a_phrase_accepted_once_passes_to_no_other_document():
    plain = TICKETS["invoice"][0]
    private = plain._replace(text=f"{plain.text} Northwind lawsuit.")
    corrections = learned(Extractor(), [private], Choices(kept=(Keyword("northwind lawsuit", 0.9),), room=0))
    assert "northwind lawsuit" not in tags(Extractor(Options(min_weight=0), corrections=corrections), plain)
    assert b"credit card" not in corrections.to_bytes().replace(b"creditcard", b"")
    with pytest.raises(SwkeysError, match="not a whole"):
        Corrections.from_bytes(corrections.to_bytes()[:-9])


TEXTS = st.sampled_from(["", "太陽光パネルの価格", "?!", *(document.text for document in ALL[::9])])
TAGS = st.lists(st.sampled_from(["printer", "++", "価格", "a b c d e f g h"]), max_size=3, unique=True).map(
    tuple
)


@settings(max_examples=25)
@given(st.lists(st.tuples(TEXTS, TAGS, TAGS), min_size=1, max_size=4))
def test_any_few_decisions_give_sound_tags_whatever_the_batch(decided):
    found, extractor = [Keyword("printer", 0.8), Keyword("toner", 0.6)], Extractor(Options(top=3))
    reviews = [Review(found, Choices(added, (), removed)) for _, added, removed in decided]
    texts = [text for text, _, _ in decided]
    contents = extractor.with_contents(texts)[1]
    corrections = Corrections.from_bytes(learn_corrections(reviews, contents, contents.take([])).to_bytes())
    for text, keywords in zip(
        texts, extractor.corrected(corrections, contents, [found] * len(texts)), strict=True
    ):
        assert len(dict(keywords)) == len(keywords) <= 3 and all(0 < weight <= 1 for _, weight in keywords)
        assert extractor.corrected(corrections, extractor.with_contents([text])[1], [found]) == [keywords]


def test_a_text_that_cannot_be_tagged_keeps_its_error_and_its_place():
    corrections = learned(Extractor(), TICKETS["printer"][:6], Choices(added=("hardware",)))
    wrong, printer, garden = Extractor(corrections=corrections).extract_many(
        [7, TICKETS["printer"][-1], ALL[-1]]
    )
    assert isinstance(wrong, TextError) and "hardware" in dict(printer) and "hardware" not in dict(garden)


def test_the_stored_hashes_of_words_stay_as_they_are():
    assert words_of_tags(["foobar", "FooBars", "a-foobar"]).columns.tolist() == [0xBF9CF968] * 3 + [
        0xE40C292C
    ]
    assert Extractor().with_contents(["Foobars"])[1].words.columns.tolist() == [0xBF9CF968]


def test_the_queue_prefers_the_kinds_that_have_had_no_review():
    def topics(reviewed, count):
        pool, others = (Extractor().with_contents(documents)[1] for documents in (ALL, reviewed))
        return [TOPICS[place // 12] for place in review_order(pool, others, count)]

    assert sorted(topics([], 3)) == sorted(TOPICS)
    assert topics(TICKETS["printer"][:5] + TICKETS["invoice"][:5], 4) == ["invoice", *["garden"] * 3]
    blank = Extractor().with_contents(["", 7, "?"])[1]
    assert sorted(review_order(blank, blank.take([]), 5)) == [0, 1, 2]
