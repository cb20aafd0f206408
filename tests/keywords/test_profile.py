"""What is learned from a collection: its boilerplate, its spellings, its common tags."""

import random
from collections import Counter

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from swkeys import Document, Extractor, Options, Profile, SwkeysError, TextError
from swkeys.keywords.stages import Stages
from swkeys.keywords.taggers.choosing.tags import Chooser, title_tags
from swkeys.keywords.terms.corpus import Corpus
from swkeys.keywords.terms.profile import sample
from swkeys.keywords.terms.profile.spellings import choose_spellings, respell
from tests.support.prose import article

STORIES = [
    "The ferry terminal will close for repairs. Ferry passengers must use the north pier.",
    "The rowing club won the regatta on Sunday. Its junior crew set a course record.",
    "A new bakery opened on the high street. The bakery sells sourdough bread.",
    "Flood defences held during the storm surge. Engineers inspected the sea wall.",
    "The primary school needs a new roof. Parents started a fundraising campaign.",
    "Bus fares will rise in April. The council blamed fuel prices.",
    "The library extends its opening hours. Volunteers run a reading group.",
    "Fishing quotas for cod were cut. Trawler owners fear job losses.",
    "A wind farm is planned off the headland. Residents worry about seabirds.",
    "The hospital opened a maternity ward. Midwives welcomed the birthing pool.",
]
MASTHEAD = "Harbour Gazette\nLocal News | Sport | Weather | Obituaries\n"
FOOTER = (
    "\nGift subscriptions and classified ads are handled by customer services. Copyright Harbour Media Group."
)
PAGES = [MASTHEAD + story + FOOTER for story in STORIES]


def tags_of(documents, extractor=None):
    return [
        [keyword.text for keyword in found]
        for found in (extractor or Extractor(Options(subjects=False))).extract_many(documents)
    ]


def facet(documents, **options):
    return Counter(
        tag for tags in tags_of(documents, Extractor(Options(subjects=False, **options))) for tag in tags
    )


def articles(count):
    return [Document(**article(random.Random(seed))) for seed in range(count)]


def test_lines_that_ten_documents_repeat_give_no_tag():
    for tags, story in zip(
        tags_of(PAGES, Extractor(Options(min_weight=0, subjects=False))), STORIES, strict=True
    ):
        assert tags
        assert all(word[:4] in story.lower() for tag in tags for word in tag.split())
    assert "harbour gazette" in facet(PAGES[:9], min_weight=0, top=30)


def test_a_profile_knows_the_boilerplate_of_documents_that_it_never_saw():
    extractor, story = Extractor(profile=Extractor().learn(PAGES)), "The lighthouse keeper retired."
    assert extractor.extract(MASTHEAD + story + FOOTER) == extractor.extract(story) != []


@pytest.mark.parametrize(
    ("template", "word"),
    [("{text} Buy the {title} at Shopzilla.", "shopzilla"), ("Severity: {title}\n\n{text}", "severity")],
)
def test_a_phrase_that_always_has_the_same_neighbours_is_boilerplate(template, word):
    documents = [template.format(**document._asdict()) for document in articles(30)]
    assert word in facet(documents[:3], min_weight=0, top=30)
    assert word not in facet(documents, min_weight=0, top=30)


def test_a_signature_of_a_few_documents_goes():
    signed = [
        Document(f"{text} Our helpdesk robot answers within 4 hours.", title) for text, title in articles(6)
    ]
    assert "helpdesk robot" not in facet([*signed, *articles(200)[6:]], min_weight=0, top=30)


def test_a_topic_of_every_document_stays():
    things = [document.title.split()[-1] for document in articles(30)]
    forms = [
        "The graph links each {} to a node.",
        "A {} is drawn from the graph.",
        "Every {} has a graph of its own.",
    ]
    documents = [
        f"{forms[at % 3].format(thing)} We colour the graph for a {thing}." for at, thing in enumerate(things)
    ]
    assert facet(documents, min_weight=0)["graph"] > 25


def test_copies_of_a_document_keep_their_tags():
    copies = [
        f"Order {number} was delayed by the courier. The parcel is at the depot." for number in range(20)
    ]
    assert facet([*copies, *STORIES])["courier"] == 20


@pytest.mark.parametrize(
    ("texts", "value", "others"),
    [
        (
            ["The dataset is large.", "We share a dataset.", "The data sets are small."],
            "dataset",
            ["Data Sets"],
        ),
        (
            ["The colour scheme is dark.", "Pick a colour scheme.", "A color scheme helps."],
            "colour scheme",
            ["color-scheme"],
        ),
        (
            ["Markov chains mix.", "A Markov chain mixes.", "We study Markov Chains."],
            "markov chain",
            ["MARKOV CHAINS"],
        ),
        (["The webhook failed.", "A webhook is sent.", "Our Webhooks are slow."], "webhook", ["webhooks"]),
        (
            [
                "A virtual private network (VPN) drops.",
                "Use a virtual private network (VPN).",
                "The VPN is slow.",
            ],
            "virtual private network",
            ["VPN", "vpns"],
        ),
        (
            ["The terms of service changed.", "Read our Terms of Service.", "See the Terms of Service."],
            "terms of service",
            ["Terms Of Service"],
        ),
        (["The UK voted.", "The United Kingdom voted.", "The U.K. grew."], "united kingdom", ["UK"]),
    ],
)
def test_one_concept_has_one_value_which_other_spellings_find(texts, value, others):
    assert facet(texts)[value] == 3
    extractor = Extractor(profile=Extractor().learn(texts))
    for other in others:
        assert extractor.spell(other) == value
        assert value in extractor.query_terms(f"about {other}")


def test_one_definition_does_not_spell_out_another_documents_acronym():
    texts = ["The divisional railway manager (DRM) spoke.", "DRM locks the video."]
    assert "drm" in tags_of(texts)[1]


def test_a_name_stays_apart_from_the_word_that_it_looks_like():
    broken = [f"The window of room {number} is broken." for number in range(8)]
    assert {"windows", "window"} <= facet(["Our laptops run Windows.", *broken], min_weight=0).keys()


def test_a_spelling_stays_while_any_document_has_the_tag():
    first = Extractor().learn(["The data set is large.", "We share a data set."])
    later = ["The dataset is large.", "We share a dataset.", "A dataset grows."]
    renewed = Profile.from_bytes(Extractor().learn(later, first).to_bytes())
    assert all("data set" in tags for tags in tags_of(later, Extractor(profile=renewed)))
    assert b"data set" not in Extractor().learn(STORIES, renewed).to_bytes()


DEAL = ["The Northwind Hostile Takeover (NHT) is planned.", "We fear the Northwind Hostile Takeover (NHT)."]


def test_an_acronym_is_never_spelled_out_in_another_documents_words():
    hearing = "The NHT shows normal hearing."
    assert facet([*DEAL, hearing])["nht"] == 3
    extractor = Extractor(profile=Extractor().learn(DEAL))
    assert "nht" in tags_of([hearing], extractor)[0]
    assert extractor.facet_value("NHT") == "nht"
    assert extractor.spell("NHT") == "northwind hostile takeover"  # so that a search finds the two
    assert facet([*DEAL, hearing], synonyms={"nht": "hearing test"})["hearing test"] >= 1


def test_a_rare_acronym_does_not_replace_a_common_phrase():
    tags = choose_spellings(["customer service"] * 12 + ["cs"], [], [("cs", "customer service")], {})
    assert respell(["customer service", "cs"], tags) == ["customer service", "cs"]


def test_spellings_that_an_earlier_profile_kept_apart_are_merged():
    texts = ["The SVM is slow.", "A support vector machine is fast."]
    previous = Profile(spellings={"svm": "svm", "supportvectormachine": "support vector machine"})
    extractor = Extractor(profile=Extractor().learn(texts, previous))
    assert all("support vector machine" in tags for tags in tags_of(texts, extractor))


def test_a_plural_that_is_often_a_name_has_one_value_and_the_singular_another():
    named = ["The build fails on Windows.", "Our laptops run Windows.", "We test on Windows."]
    careless = ["The installer hangs on windows.", "We have no driver for windows."]
    counts = facet([*named, *careless, "The window is too small."], min_weight=0)
    assert (counts["windows"], counts["window"]) == (5, 1)


WORDS = st.sampled_from(
    ["red", "rain", "cab", "cabs", "coal", "net", "rc", "cr", "rcn", "ml", "machine", "learning"]
)
PHRASES = st.lists(st.lists(WORDS, min_size=1, max_size=3).map(" ".join), max_size=12)


@given(st.lists(st.tuples(PHRASES, PHRASES), min_size=1, max_size=3))
def test_no_run_of_profiles_gives_a_tag_words_that_are_not_its_own(samples):
    spellings = {}
    for tags, defined in samples:
        definitions = [("".join(word[0] for word in text.split()), text) for text in defined if " " in text]
        spellings = choose_spellings(tags, [], definitions, spellings)
        written = " ".join([*tags, *defined, *(acronym for acronym, _ in definitions), "machine learning"])
        assert all(
            text.replace(" ", "").removesuffix("s") in written.replace(" ", "") for text in spellings.values()
        )
        for tag, value in zip(tags, respell(tags, spellings), strict=True):
            letters = iter(f"{tag}s")
            assert value == "machine learning" or all(each in letters for each in value.replace(" ", ""))


@pytest.mark.parametrize(
    ("value", "spellings"),
    [
        ("heat pump", ["Heat Pumps", "heat pumps", "heat-pump", "HEAT PUMP", "Heat_Pump"]),
        ("photovoltaics", ["PV", "solar cells"]),
        ("steve jobs", ["Steve Jobs"]),
        ("c++", ["C++"]),
        ("covid-19", ["COVID-19"]),
        ("how to", ["How To"]),
        ("windows", ["Windows"]),
    ],
)
def test_an_editors_tag_has_one_value_in_any_spelling(value, spellings):
    extractor = Extractor(Options(synonyms={"pv": "photovoltaics", "solar cell": "photovoltaics"}))
    assert {extractor.facet_value(tag) for tag in spellings} == {value}


def test_an_escaped_star_is_no_wildcard():
    text = "The coral reef is in clear water. The coral reef is in danger."
    assert "coral reef" in facet([text], blocked=(r"c\*",))
    assert "coral reef" not in facet([text], blocked=("c*",))


def test_the_owners_lists_hold_for_every_spelling():
    texts = ["The colour scheme is dark.", "Pick a colour scheme.", "A color scheme helps the printer."]
    assert not [tag for tag in facet(texts, blocked=("color scheme",)) if tag.endswith("r scheme")]
    learned = Extractor().learn(["Kubernetes is large.", "We run Kubernetes."])
    extractor = Extractor(Options(synonyms={"k8s": "Kubernetes"}, subjects=False), learned)
    assert tags_of(["We run kubernetes."], extractor) == [["Kubernetes"]]
    assert extractor.spell("K8S") == extractor.spell("kubernetes") == "Kubernetes"


def test_a_block_pattern_frees_its_places():
    text = "The heat pump and the water pump feed the boiler. The boiler warms the radiator."
    assert sorted(facet([text], top=2, blocked=("* PUMP", "[a-z]?*"))) == ["boiler", "radiator"]


@pytest.fixture(scope="module")
def titled():
    bags = [Document(f"The shoulder bag holds a {title[4:]}.", "Shoulder Bag") for _, title in articles(6)]
    heap = "Plaid Tote Canvas Purse Satchel Wallet Key Ring Gift Box With Shoulder Bag Lanyard"
    text = " ".join(f"{document.text} So says Kubernetes." for document in articles(4))
    crowded = Document(text, f"Kubernetes: {heap}")
    return crowded, Extractor().learn([*bags, *STORIES])


def test_a_title_with_a_common_tag_gets_it(titled):
    crowded, profile = titled
    assert "shoulder bag" not in tags_of([crowded], Extractor(Options(top=1)))[0]
    assert "shoulder bag" in tags_of([crowded], Extractor(Options(top=1), profile))[0]


def test_a_title_tag_keeps_its_place_in_a_full_list_after_a_blocked_tag(titled):
    crowded, profile = titled
    stages = Stages(Options(subjects=False))
    (group,) = stages.analyse(stages.read([crowded], {}))
    scored = stages.scorer.score(stages.propose(group.batch), Corpus(), profile)
    scored.weights[:] = scored.weights / 2 + 0.5
    scored.weights[title_tags(scored.terms, profile)] = 0.01

    def chosen(**options):
        return [text for text, _ in Chooser(Options(**options), 0.25).choose(scored, profile)[0]]

    first, second, third, last = chosen(top=4)
    assert last == "shoulder bag"
    assert chosen(top=3, blocked=[f"{first}*"]) == [second, third, last]


def test_a_verb_is_a_tag_where_the_collection_has_it_as_a_topic():
    known = [Document(f"Tips for the freezing of {title[4:]}.", "Freezing") for _, title in articles(12)]
    question = Document("I have too much of it.", "Can I freeze soup?")
    assert tags_of([question])[0] == ["soup"]
    assert "freezing" in tags_of([question, *known, *articles(60)])[0]


def test_a_stored_profile_gives_the_same_tags_and_the_order_of_learning_does_not_matter():
    documents = [*PAGES, *articles(40)]
    extractor = Extractor()
    saved, corpus = extractor.learn(documents).to_bytes(), extractor.count(documents)
    assert extractor.learn(documents[::-1]).to_bytes() == saved
    assert Profile.from_bytes(saved).documents == 50
    loaded = Extractor(profile=Profile.from_bytes(saved))
    assert loaded.extract_many(documents, corpus) == extractor.extract_many(documents)


def test_a_damaged_or_newer_profile_is_refused():
    saved = Extractor().learn(PAGES).to_bytes()
    stored = msgspec.msgpack.decode(saved)
    for damaged in (
        b"",
        saved[:-9],
        msgspec.msgpack.encode(stored | {"phrase_keys": b"", "phrase_uses": b"1"}),
    ):
        with pytest.raises(SwkeysError, match="damaged"):
            Profile.from_bytes(damaged)
    with pytest.raises(SwkeysError, match="newer"):
        Profile.from_bytes(msgspec.msgpack.encode({"format": 99}))


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.text("ab", max_size=30), max_size=40), st.randoms(use_true_random=False))
def test_a_sample_is_bounded_and_the_same_in_any_order(texts, chance):
    def drawn(ordered):
        kept = sample.Sample()
        for text in ordered:
            kept.offer(text, text)
        return sorted(kept.items())

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sample, "MOST_DOCUMENTS", 10)
        patch.setattr(sample, "MOST_CHARACTERS", 100)
        found = drawn(texts)
        assert found == drawn(chance.sample(texts, len(texts)))
        assert sample.fits(len(found), sum(map(len, found)))


def test_more_documents_than_a_sample_holds_are_all_tagged(monkeypatch):
    monkeypatch.setattr(sample, "MOST_DOCUMENTS", 15)
    documents = [Document(text + FOOTER, title) for text, title in articles(40)]
    found = tags_of(documents)
    assert all(tags and "gift subscription" not in tags for tags in found)


def test_what_is_not_text_fails_alone():
    tagged, *refused = Extractor().extract_many(["Solar panels.", float("nan"), None, Document("a", None)])
    assert tagged[0].text == "solar panel"
    assert all(isinstance(error, TextError) and "not text" in str(error) for error in refused)


def test_each_tag_has_its_own_reasons():
    document = Document("The valve leaks, so we changed the valve. A valve needs a gasket.", "Boiler repair")
    reasons = {keyword.text: keyword.reasons for keyword in Extractor().explain(document).keywords}
    assert "It is in the title." in reasons["boiler repair"]
    assert "The document uses it 3 times." in reasons["valve"]
    assert "It is in the title." not in reasons["valve"]
