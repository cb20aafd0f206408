"""These are the labelled sets that each ranker learns from, or is scored on."""

from training.labelled import Source

_QUESTIONS = (
    "cooking",
    "crypto",
    "travel",
    "beer",
    "coffee",
    "ai",
    "quantum",
    "matheducators",
    "stackoverflow",
)
_KINDS = {
    "inspec": "inspec",
    "kpcrowd": "news",
    "kdd": "kdd",
    "citeulike180": "citeulike180",
    "krapivin-abstracts": "krapivin-abstracts",
    **{f"se-{site}": "questions" for site in _QUESTIONS},
    **{f"blog-{site}": "blogs" for site in ("18f", "digitalgov", "ropensci", "inkdroid")},
    **dict.fromkeys(("data-earthengine", "data-scotland"), "catalogues"),
    **dict.fromkeys(("software-chocolatey", "software-nfcore"), "packages"),
    "talks-pyvideo": "talks",
}
_NOT_SHIPPED = ("semeval2010", "fao30", "pmc-author", "companies-yc")
_BEST = {
    "products": "products",
    "reviews": "reviews",
    "gadget-reviews": "reviews",
    "wikinews-en": "news",
    "v8-site": "blogs",
    "bugs-eclipse": "tickets",
    "bugs-openoffice": "tickets",
}
_WRITTEN = {
    "bank-complaints": "complaints",
    "shop-tickets": "complaints",
    "bug-reports": "tickets",
    "broker-tickets": "tickets",
    "helpdesk-tickets": "complaints",
    "home-catalogue": "products",
    "workwear-catalogue": "products",
    "vet-library": "leaflets",
    "mailing-list": "forums",
    "forum-posts": "forums",
    "patient-leaflets": "leaflets",
    "policy-clauses": "policies",
    "product-listings": "products",
    "stay-reviews": "reviews",
}
_JUDGED = [name for name in _KINDS | _BEST | _WRITTEN if name != "citeulike180"]  # its papers are too long


def _judged(language: str, *names: str) -> list[Source]:
    """Returns a language's sets of accepted tags: its short texts, and some documents of these sets."""
    short = Source(f"short-{language}", "short", "accepted", language, is_alone=True)
    return [short, *(Source(name, name, "accepted", language) for name in names)]


SETS = {
    "en": [
        *(Source(name, kind) for name, kind in _KINDS.items()),
        *(Source(name, name, ships=False) for name in _NOT_SHIPPED),
        *(Source(name, kind, "best") for name, kind in _BEST.items()),
        *(Source(name, (_KINDS | _BEST | _WRITTEN)[name], "accepted") for name in _JUDGED),
    ],
    "ja": [Source("web-ja", "web-ja", language="ja"), *_judged("ja", "wikinews-ja")],
    "zh": [Source("csl-zh", "csl-zh", language="zh"), *_judged("zh", "csl-zh")],
    "european": [
        *(
            Source(name, name, language=name[-2:])
            for name in ("wikinews-fr", "termith-fr", "dhd-de", "ng-ru")
        ),
        Source("wicc-es", "wicc-es", language="es", ships=False),
        *_judged("fr", "wikinews-fr", "termith-fr"),
        *_judged("de", "dhd-de"),
        *_judged("ru", "ng-ru"),
        *_judged("es"),
    ],
}
# The log odds of a document's best small-world score. None costs over 0.2 of its ranker's mean F1@10.
SMALL_WORLD = {"en": 1.2, "ja": 1.0, "zh": 2.0, "european": 1.5}
