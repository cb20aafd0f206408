"""`swkeys facet` on files, and its suggestions."""

import json
import shlex

from swkeys.keywords.reports.curation import TagCounts
from tests.keywords.test_commands import lines, swkeys

TEXTS = [
    "The heat pump is quiet.",
    "A heat pump needs a compressor.",
    "Acme sells a boiler.",
    "We like Acme.",
]


def test_it_shows_the_commonest_tags_and_previews_options(tmp_path):
    path = tmp_path / "acme.jsonl"
    path.write_text(lines(*({"text": text} for text in TEXTS)))
    report = json.loads(swkeys("facet", path, "--size", 2, "--no-subjects", "--format", "json").stdout)
    assert [(row["tag"], row["count"]) for row in report["tags"]] == [("acme", 2), ("heat pump", 2)]
    assert [row["tag"] for row in report["block"]] == ["acme"]
    assert "--block acme" in swkeys("facet", path).stdout

    changed = swkeys("facet", path, "--block", "ac*", "--synonym", "boiler => heat pump", "--format", "json")
    report = json.loads(changed.stdout)
    assert report["tags"][0] == {"tag": "heat pump", "count": 3, "before": 2}
    assert report["gone"][:2] == ["acme", "boiler"]


def test_a_suggestion_is_safe_to_paste_into_a_shell(tmp_path):
    (tmp_path / "a.jsonl").write_text(
        lines(*({"text": f"AT&T hired {number} people."} for number in range(12)))
    )
    [line] = [
        line
        for line in swkeys("facet", tmp_path, "--min-weight", 0).stdout.splitlines()
        if line.startswith("--block") and "&" in line
    ]
    assert shlex.split(line)[:2] == ["--block", "at&t"]
    assert "'at&t'" in line


def test_merges_are_of_abbreviations_and_names_but_not_of_related_tags():
    documents = [
        ["wasm", "webassembly", "json", "json.stringify"],
        ["wasm", "webassembly", "json", "json.stringify"],
        ["rng"],
        ["random number generator", "des"],
        ["differential cryptanalysis", "angela merkel"],
        ["merkel", "home decor", "home decoration"],
        ["bag", "tote bag", "npm star", "npm start"],
    ]
    assert sorted(merge[:2] for merge in TagCounts(documents).merges()) == [
        ("home decor", "home decoration"),
        ("merkel", "angela merkel"),
        ("rng", "random number generator"),
        ("wasm", "webassembly"),
    ]


def test_tags_of_one_meaning_are_suggested_for_merging_but_siblings_are_not():
    common = ["movie", "black tea", "coffee", "python 2"]
    others = ["film", "green tea", "coffee bean", "python 3"]
    counts = TagCounts([common, common, others])
    assert [merge[:2] for merge in counts.suggested_merges()] == [("film", "movie")]


def test_a_narrower_tag_is_not_merged_into_a_broader_one():
    counts = TagCounts([["Games"], ["Games"], ["strategy game"], ["Emulators"], ["terminal emulator"]])
    assert not list(counts.suggested_merges())
