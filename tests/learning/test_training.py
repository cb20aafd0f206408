import json
import random
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
import pytest

from swkeys import Document, Extractor, Model, Options, SwkeysError, Vocabulary, fetch_encoder, train
from swkeys.keywords.fitting.model.boosting import fit_ranker
from swkeys.keywords.taggers.learned.model import example_key
from swkeys.keywords.taggers.vocabulary.ranker import logistic
from tests.keywords.test_commands import rows, swkeys
from tests.learning.tickets import CORN, TOPICS, as_lines, texts, tickets
from tests.support.encoders import ENCODER

FORMAT_1 = Path(__file__).parent / "format_1"


@pytest.fixture(scope="module")
def training():
    return train(tickets(150))


def share_right(extractor, tagged):
    results = extractor.extract_many([document for document, _ in tagged])
    return np.mean([{*texts(result)} == {*tags} for result, (_, tags) in zip(results, tagged, strict=True)])


def test_it_learns_absent_and_present_tags_and_how_many(training):
    assert share_right(Extractor(model=training.model), tickets(60, start=1000)) > 0.9
    assert (training.documents, training.held_back, training.tags) == (150, 30, 5)
    assert training.learned.f1 > 0.9 > 0.2 > training.untrained.f1
    assert Extractor(model=training.model).extract_many(["", "Zebras graze."]) == [[], []]


UNSEEN_WORDS = {
    "The bank took the money twice, so repay the fee to my credit card.": "Billing",
    "The package was shipped by freight, and the truck never reached us.": "Logistics",
}
FOODS = ["bread", "cake", "pie", "fish", "lamb", "rice", "soup", "pizza", "potato", "pudding", "goose"]
UNRELATED = ["Knead the dough and bake it for forty minutes.", "The striker scored twice in the first half."]


def first_tags(extractor, documents):
    return [texts(found)[0] for found in extractor.extract_many(documents)]


def test_it_knows_a_subject_in_words_that_no_example_had(training):
    extractor = Extractor(Options(min_weight=0), model=training.model)
    assert first_tags(extractor, UNSEEN_WORDS) == [*UNSEEN_WORDS.values()]


def test_an_unrelated_document_gets_no_tag_with_vectors_or_without(training):
    for model in (training.model, replace(training.model, meaning=None)):
        assert Extractor(model=model).extract_many(UNRELATED) == [[], []]


def test_a_long_unrelated_document_gets_neither_a_tag_nor_a_learned_phrase():
    tagged = [(d, [*tags, f"case {number}"]) for number, (d, tags) in enumerate(tickets(80))]
    model = train(tagged).model
    story = " ".join(f"The {food} of the kitchen is in the oven." for food in FOODS) + " This is case 900."
    assert model.phrase_ranker and Extractor(model=model).extract(Document(story, "About the recipes")) == []
    assert share_right(Extractor(model=model), tickets(40, start=1000)) > 0.5


def test_a_model_that_was_fitted_with_other_word_vectors_tags_by_words(training, caplog):
    meaning = training.model.meaning._replace(vectors="words-en:earlier")
    model = Model.from_bytes(replace(training.model, meaning=meaning).to_bytes())
    assert share_right(Extractor(model=model), tickets(60, start=1000)) > 0.9
    assert "by words alone" in caplog.text


def test_a_model_keeps_to_the_encoder_that_it_was_trained_with(tmp_path):
    model = Model.from_bytes(train(tickets(60), Options(encoder=fetch_encoder(ENCODER))).model.to_bytes())
    assert first_tags(Extractor(Options(min_weight=0), model=model), UNSEEN_WORDS) == [*UNSEEN_WORDS.values()]
    lacking = model.meaning._replace(encoder=f"{tmp_path}@0123456789abcdef")
    with pytest.raises(SwkeysError, match="is not on this machine"):
        Extractor(model=replace(model, meaning=lacking)).extract("The invoice is late.")


def test_own_phrases_stand_beside_learned_tags_and_some_tags_need_a_mention():
    tagged = [(document, [*tags, *["Northwind"] * ("Billing" in tags)]) for document, tags in tickets(80)]
    text = "The invoice and the refund for the Zephyr turbine are in doubt. The Zephyr turbine has a payment."
    document = Document(text, "Invoice for the Zephyr turbine")
    assert {*texts(Extractor(model=train(tagged).model).extract(document))} == {"Billing", "Northwind"}

    model = Model.from_bytes(train(tagged, own_phrases=True, named_only=["northwind"]).model.to_bytes())
    found = [
        tag.lower() for tag in texts(Extractor(Options(top=6, min_weight=0), model=model).extract(document))
    ]
    assert {"billing", "zephyr turbine"} <= {*found}
    assert "northwind" not in found
    named = Extractor(Options(top=20, min_weight=0), model=model).extract(f"Northwind wrote. {text}")
    assert "Northwind" in texts(named)


def test_order_copies_and_saving_change_nothing(training):
    saved = training.model.to_bytes()
    assert train([*reversed(tickets(150)), *tickets(9)]).model.to_bytes() == saved
    documents = [document for document, _ in tickets(20, start=1000)]
    own, loaded = (
        Extractor(Options(min_weight=0), model=m) for m in (training.model, Model.from_bytes(saved))
    )
    assert own.extract_many(documents) == [loaded.extract(document) for document in documents]


def test_the_score_is_from_documents_that_it_has_not_seen():
    chance = random.Random(0)
    at_random = [(document, [chance.choice("ABCDEFGH")]) for document, _ in tickets(150)]
    assert train(at_random).learned.f1 < 0.4


def test_a_model_in_use_gains_nothing_from_having_seen_the_documents(training):
    chance = random.Random(0)
    noisy = [(document, [*tags, chance.choice("ABCDEFGH")]) for document, tags in tickets(150)]
    first = train(noisy)
    again = train(noisy, in_use=Extractor(model=first.model))
    assert (again.in_use, again.is_worse) == (again.learned, False)
    learned_from = [pair for pair in tickets(150) if example_key(pair[0]) not in training.model.trial_tags]
    assert train(learned_from[:20], in_use=Extractor(model=training.model)).is_worse


def test_a_taste_in_free_phrases_carries_over_to_new_ones():
    chance = random.Random(0)

    def paper():
        method, thing = (
            "".join(chance.choices(["ba", "ko", "mi", "ru", "te", "zo"], k=4)) + "n" for _ in "12"
        )
        text = (
            f"We study the {thing} problem. The {thing} problem is hard. We use the {method} method for it."
        )
        return text, [f"{method} method"]

    model = train([paper() for _ in range(120)]).model
    assert share_right(Extractor(model=model), [paper() for _ in range(30)]) > 0.8


def test_it_learns_in_other_languages():
    topics = {
        "Geld": [
            "Die Rechnung ist noch nicht bezahlt",
            "Счёт до сих пор не оплачен",
            "請求書の支払いが遅れています",
        ],
        "Versand": ["Das Paket ist nicht angekommen", "Посылка так и не пришла", "荷物がまだ届いていません"],
    }
    tagged = [(f"{text} ({n}).", [tag]) for n in range(10) for tag, own in topics.items() for text in own]
    extractor = Extractor(model=Model.from_bytes(train(tagged).model.to_bytes()))
    for text in (
        "Die Rechnungen sind noch immer nicht bezahlt.",
        "Эти счета ещё не оплачены.",
        "請求書の支払いについて",
    ):
        assert texts(extractor.extract(text)) == ["Geld"]


def test_a_model_follows_a_later_edition_of_its_vocabulary():
    labels, ids = [*TOPICS, "Printers"], [f"t{number}" for number in range(5)]
    by_id = [
        (document, [ids[labels.index(tag)] for tag in tags] + ["other"]) for document, tags in tickets(80)
    ]
    training = train(by_id, vocabulary=Vocabulary(labels, ids))
    assert training.unknown_tags == {"other": 80}
    document = Document("The invoice, the refund and the payment are in doubt.", "About the invoice")
    assert texts(Extractor(model=training.model).extract(document)) == ["Billing"]
    renamed = Vocabulary(["Gardens", "Finance"], ["t9", "t0"])
    assert texts(Extractor(model=training.model, vocabulary=renamed).extract(document)) == ["Finance"]
    with pytest.raises(SwkeysError, match="none of the model's tags"):
        Extractor(model=training.model, vocabulary=Vocabulary(["Zebras"]))


def test_the_ranker_is_calibrated():
    chance = np.random.default_rng(0)
    table = chance.normal(size=(20_000, 3)).astype(np.float32)
    truth = logistic(table[:, 0] - 3 + 2.5 * (table[:, 1] * table[:, 2] > 0.3))
    ranker = fit_ranker(["a", "b", "c"], table, chance.random(len(truth)) < truth)
    assert np.abs(logistic(ranker.log_odds(table)) - truth).mean() < 0.05


def test_a_damaged_or_newer_model_is_refused(training):
    saved, chance = training.model.to_bytes(), random.Random(0)
    with pytest.raises(SwkeysError, match="newer swkeys"):
        Model.from_bytes(msgspec.msgpack.encode(msgspec.msgpack.decode(saved) | {"format": 3}))
    for other in (b"", saved[:-9], b"\x80\x04pickle", Vocabulary(["a"]).to_bytes()):
        with pytest.raises(SwkeysError, match="not a whole swkeys model"):
            Model.from_bytes(other)
    for _ in range(50):
        changed = bytearray(saved)
        changed[chance.randrange(len(saved))] ^= 0x55
        with pytest.raises(SwkeysError):
            Model.from_bytes(bytes(changed))


def test_what_format_1_stored_still_tags():
    """The files were written once, and must never be made again."""
    assert share_right(Extractor(model=Model.read(FORMAT_1 / "tickets.model")), tickets(60, start=1000)) > 0.9
    phrases = Extractor(model=Model.read(FORMAT_1 / "phrases.model"))
    text = "We study the traffic problem. The traffic problem is hard. We use the simplex method for it."
    assert texts(phrases.extract(text))[:1] == ["simplex method"]
    vocabulary = Vocabulary.from_bytes((FORMAT_1 / "farm.vocabulary").read_bytes())
    assert vocabulary.with_broader(texts(Extractor(vocabulary=vocabulary).extract(CORN))) == [
        "Maize",
        "Cereals",
        "Crops",
    ]


def test_a_stored_model_of_format_2_still_tags():
    """The file was written once, and must never be made again, not even for new word vectors."""
    model = Model.read(FORMAT_1.with_name("format_2") / "tickets.model")
    assert model.meaning.vectors.startswith("words-en:")
    assert share_right(Extractor(model=model), tickets(60, start=1000)) > 0.9


def test_train_extract_and_evaluate_as_commands(tmp_path):
    (examples := tmp_path / "tickets.jsonl").write_text(as_lines(tickets(60)) + '{"text": "No tags."}\n')
    model = tmp_path / "tickets.model"
    done = swkeys("train", examples, "--output", model)
    assert "Learned 5 tags from 60 documents." in done.stdout
    assert "too few examples" in done.stdout
    assert 'needs "keywords"' in done.stderr
    new = as_lines(tickets(10, start=1000))
    found = rows(swkeys("extract", "-", "--model", model, "--format", "jsonl", input=new))
    assert {keyword["text"] for row in found for keyword in row["keywords"]} <= {*TOPICS, "Printers"}
    own, default = json.loads(
        swkeys("evaluate", "-", "--model", model, "--method", "blend", "--format", "json", input=new).stdout
    )
    assert (own["method"], default["method"]) == ("model", "blend")
    assert own["recall"] > 80 > default["recall"]

    saved = model.read_bytes()
    assert "too few examples: 10" in swkeys("train", "-", "--output", model, input=new, status=1).stderr
    assert "overwrite the examples" in swkeys("train", examples, "--output", examples, status=1).stderr
    assert "Can't write" in swkeys("train", examples, "--output", tmp_path / "no/model", status=1).stderr
    assert "not a whole swkeys model" in swkeys("extract", examples, "--model", examples, status=1).stderr
    assert model.read_bytes() == saved
    assert sorted(tmp_path.iterdir()) == [examples, model]
