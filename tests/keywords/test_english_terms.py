"""English terms that hold more than plain nouns, and text that is not in sentences."""

import pytest

from swkeys import Document, Extractor, Options
from tests.keywords.test_text_cases import tags

# Each has the tags that it must get at a modest weight, and those that it must not get at any weight.
CASES = {
    "versions": (
        "Windows 11 needs a TPM 2.0 chip. Many firms stay on Windows 10 because Windows 11 breaks Office 365 "
        "add-ins. Support for Windows 10 ends soon.",
        ["windows 11", "windows 10"],
        ["11", "10", "window"],
    ),
    "an order": ("Upgrade hsqldb to the next release", ["hsqldb"], ["upgrade hsqldb"]),
    "an order after a component": ("Docs: fix typo in the installer", ["typo"], ["fix typo"]),
    "no order": ("Upgrade path is blocked by the installer.", ["upgrade path"], []),
    "no order by the text": (
        "Update checker in the installer\n\nNobody has seen the update checker.",
        ["update checker"],
        [],
    ),
    "more versions": (
        "We moved to Python 3.11 on Ubuntu 22.04 last week.",
        ["python 3.11", "ubuntu 22.04"],
        [],
    ),
    "numbers that count": (
        "Biden won 5 states. Algorithm 2 sorts the ballots, as Smith 2004 found. "
        "The pump costs Acme 12 dollars.",
        [],
        ["biden 5", "algorithm 2", "smith 2004", "acme 12"],
    ),
    "possessives": (
        "Alzheimer's disease damages memory. A new blood test finds Alzheimer's disease early and tells it "
        "from Parkinson's disease.",
        ["alzheimer's disease", "parkinson's disease"],
        ["alzheimer", "parkinson", "disease"],
    ),
    "standards and models": (
        "The plant passed its ISO 14001 audit. Section 230 shields sites. The Nokia 3310 runs no iOS 17.4.1.",
        ["iso 14001 audit", "section 230", "nokia 3310"],
        ["iso"],
    ),
    "numbers that identify": (
        "Order 48213 was late, and Invoice 4821 is wrong. My PIN 4821 fails in Mountain View, CA 94043 now.",
        [],
        ["order 48213", "invoice 4821", "pin 4821", "ca 94043"],
    ),
    "names that end in a possessive": (
        "Trader Joe's sells cheap wine. The queue at Trader Joe's is long, so we try Macy's stores.",
        ["trader joe's"],
        ["trader joe", "macy"],
    ),
    "possessives that are no part of a name": (
        "Tesla's proposed factory needs water. Tesla's plans worry farmers. Sarah's on leave this week.",
        ["tesla"],
        ["tesla's", "sarah's"],
    ),
    "letters": (
        "Vitamin D keeps bones strong. Patients with hepatitis B often lack vitamin D, so clinics that treat "
        "hepatitis B test for it.",
        ["vitamin d", "hepatitis b"],
        ["vitamin", "hepatitis"],
    ),
    "types": ("Type 2 diabetes harms T cells.", ["type 2 diabetes", "t cell"], ["cell"]),
    "brackets": (
        "Chromium(VI) was found in the wells. Filters made of poly(lactic acid) removed "
        "most of the chromium(VI).",
        ["chromium(vi)", "poly(lactic acid)"],
        ["vi", "poly"],
    ),
    "initials": ("Salmonella and E. coli spread in wells. E. coli makes people ill.", ["e. coli"], ["coli"]),
    "a name ending in s": (
        "Windows crashed after the update. Our laptops run Windows, and the help desk reinstalls Windows.",
        ["windows", "help desk"],
        ["window", "desk"],
    ),
    "a name in small letters": (
        Document("The build fails on windows but works on linux. I use windows 11.", "Crash on windows"),
        ["windows"],
        ["window"],
    ),
    "unknown plurals": (
        "A BigInt holds a large integer. BigInts can be added, and BigInts can be compared in DevTools.",
        ["bigint", "devtools"],
        ["bigints", "devtool"],
    ),
    "names with small words": (
        "The House of Representatives heard about Osama bin Laden. The House of Representatives voted.",
        ["house of representatives", "osama bin laden"],
        ["house", "representatives", "osama bin", "laden"],
    ),
    "an acronym and its long form": (
        "A support vector machine (SVM) sorts the samples. The SVM is quick, and SVMs are small.",
        ["support vector machine"],
        ["svm"],
    ),
    "a headline's verbs": (
        "Central Bank Raises Interest Rates As Housing Market Cools",
        ["central bank", "interest rate", "housing market"],
        ["housing market cool"],
    ),
    "headline verbs that are mostly nouns": (
        "Rail Workers Vote As Bond Yields Drop",
        ["rail worker", "bond yield"],
        ["workers vote", "rail workers vote", "yields drop", "bond yields drop"],
    ),
    "a title's nouns that could be verbs": ("Tax Cuts For Small Business Owners", ["tax cut"], ["tax"]),
    "a product title": (
        "Trailmax Men's Waterproof Hiking Boots Lightweight Non-Slip Outdoor Trekking Shoes Size 10",
        ["hiking boot", "trekking shoe"],
        ["trailmax man", "shoes size", "trekking shoes size", "non-slip outdoor", "lightweight non-slip"],
    ),
    "a product's type": (
        "New Solid Color Street Casual Shoulder Bag, Simple Clutch Bag, Crossbody Bag",
        ["shoulder bag", "clutch bag"],
        ["shoulder", "casual shoulder", "street casual shoulder"],
    ),
    "a pack": (
        "Black Nylon Storage Cable Ties - Pack Of 20",
        ["cable tie"],
        ["cable", "storage cable", "pack"],
    ),
    "quantities": (
        "20pcs Cute Pink Hair Clip For Women, 12x30cm, 500g, 3 Inch",
        ["hair clip"],
        ["20pcs", "12x30cm", "500g", "inch", "women", "cute pink hair clip"],
    ),
    "a title with no verb": (
        Document("A heat pump needs large radiators.", "Heat pumps in old houses"),
        ["heat pump"],
        ["heat"],
    ),
    "fixed pairs": (
        "Drag and drop fails in the editor. We serve fish and chips. A quick fix is wanted.",
        ["drag and drop", "fish and chips", "quick fix"],
        ["drag", "drop", "fish and chip"],
    ),
    "a rare verb": ("Firebird hijacks my file associations", ["firebird"], ["firebird hijack"]),
    "praise": ("Great speaker, and an amazing battery!", ["speaker", "battery"], ["great speaker"]),
}


@pytest.mark.parametrize(("document", "wanted", "rejected"), CASES.values(), ids=CASES)
def test_kinds_of_term(document, wanted, rejected):
    assert [tag for tag in wanted if tag not in tags(document, min_weight=0.1)] == []
    assert [tag for tag in rejected if tag in tags(document, top=64)] == []


def test_a_description_that_repeats_its_title_counts_it_once():
    title = "Wooden Drawer Organizer With Divided Tray"
    extractor = Extractor(Options(subjects=False))
    explained = extractor.explain(Document(f"{title} - made of bamboo.", title))
    assert {keyword.signals["frequency"] for keyword in explained.keywords} == {1}
    assert "bamboo" in [node.term for node in explained.nodes]


def test_being_quoted_is_no_use_of_a_name_unless_the_title_has_it():
    story = (
        "Squid have personalities, says David Sinn. Sinn says that some are shy. They hide, says Sinn. "
        "Bold ones attack, Sinn says."
    )

    def uses(title):
        explained = Extractor(Options(min_weight=0)).explain(Document(story, title))
        return next(k.signals["frequency"] for k in explained.keywords if k.text == "david sinn")

    assert (uses("Shy squid"), uses("An interview with Sinn")) == (1, 5)


def test_weak_tags_are_left_out_unless_asked_for():
    review = "Great product, and the sound quality is good. My wife had fun."
    assert tags(review, min_weight=None) == ["sound quality"]
    assert {"sound quality", "wife"} <= {*tags(review, min_weight=0)}
    assert tags(review, min_weight=1) == []
    assert len(Extractor(Options(method="tf")).extract(review)) > 3
