"""A blind judge's verdict on a taught model's tags and the default's, for documents that no teacher read.

python -m benchmarks.teaching_judged sheet DATA FOLDER   # writes sheet.txt for the judge, and key.json
python -m benchmarks.teaching_judged score FOLDER        # reads verdicts.txt: "NUMBER: accepted; tags"
"""

import json
import random
import sys
from pathlib import Path

from benchmarks.teaching import SETS, answered, student_of
from swkeys import Extractor
from swkeys.teaching.student import tags_by

_DOCUMENTS = 40
_SEED = 1  # take another once its documents' verdicts have led to a change


def sheet(data, folder):
    key, lines = [], []
    for name in SETS:
        texts, given = answered(data, name)
        found = {"taught": student_of(texts, given, name).keywords, "default": tags_by(Extractor(), texts)}
        read = {text for text, _ in given}
        lines.append(f"## Collection: {name}\n")
        for text in random.Random(_SEED).sample([text for text in texts if text not in read], _DOCUMENTS):
            tags = {tagger: [keyword.text for keyword in each[text]] for tagger, each in found.items()}
            key.append((name, tags))
            pooled = "; ".join(sorted({tag for each in tags.values() for tag in each}))
            lines.append(f"### {len(key)}. {text.excerpt.title}\n{text.excerpt.text}\nTAGS: {pooled}\n")
    (folder / "sheet.txt").write_text("\n".join(lines), "utf-8")
    (folder / "key.json").write_text(json.dumps(key))


def score(folder):
    key = json.loads((folder / "key.json").read_text())
    rows = (line.partition(":") for line in (folder / "verdicts.txt").read_text("utf-8").splitlines() if line)
    accepted = {int(number): {tag.strip() for tag in tags.split(";")} for number, _, tags in rows}
    for tagger in ("taught", "default"):
        for sets in (*((name,) for name in SETS), SETS):
            judged = [(tags[tagger], accepted[n]) for n, (name, tags) in enumerate(key, 1) if name in sets]
            good, given = (
                sum(len(ok.intersection(own)) for own, ok in judged),
                sum(len(own) for own, _ in judged),
            )
            print(f"{tagger}, {' and '.join(sets)}: {good / given:.0%} of {given}, {good / len(judged):.1f}")


if __name__ == "__main__":
    {"sheet": sheet, "score": score}[sys.argv[1]](*map(Path, sys.argv[2:]))
