"""Trains and runs Annif's MLLM, Omikuji Bonsai and their ensemble. Run by Annif's own Python, not by ours.

`annif_peer.py FOLDER VOCABULARY` reads `set.json` in the folder, and writes `annif.json` there.
"""

import json
import sys
import time
from importlib.metadata import version
from pathlib import Path

from annif.corpus import Document, DocumentList, SubjectSet
from annif.registry import AnnifRegistry
from annif.suggestion import SuggestionBatch
from annif.vocab import VocabFileSKOS, VocabFileTSV

_PROJECTS = """
[DEFAULT]
language=en
vocab=tags
analyzer=snowball(english)
[mllm]
backend=mllm
[bonsai]
backend=omikuji
cluster_balanced=False
cluster_k=100
max_depth=3
"""
_BATCH = 32  # as Annif's own commands


def main(folder: Path, vocabulary_file: str) -> None:
    (folder / "projects.cfg").write_text(_PROJECTS)
    registry = AnnifRegistry(str(folder / "projects.cfg"), str(folder / "data"), False)
    projects = [registry.get_project(name) for name in ("mllm", "bonsai")]
    is_table = vocabulary_file.endswith(".tsv")
    source = VocabFileTSV(vocabulary_file, "en") if is_table else VocabFileSKOS(vocabulary_file)
    projects[0].vocab.load_vocabulary(source, force=True)
    subjects, given = projects[0].subjects, json.loads((folder / "set.json").read_text())

    tagged = [
        Document(text, SubjectSet([subjects.by_label(tag, "en") for tag in tags]))
        for text, tags in given["train"]
    ]
    started = time.process_time()
    for project in projects:
        project.train(DocumentList(tagged), jobs=1)
    training = time.process_time() - started

    documents = [Document(text) for text in given["test"]]
    for project in projects:
        project.suggest(documents[:1])
    started = time.process_time()
    batches = [
        [project.suggest(documents[first : first + _BATCH]) for project in projects]
        for first in range(0, len(documents), _BATCH)
    ]
    tagging = time.process_time() - started

    tags = {
        share / 10: [
            [subjects[hit.subject_id].labels["en"] for hit in result]
            for both in batches
            for result in SuggestionBatch.from_averaged(both, [share, 10 - share]).filter(limit=5)
        ]
        for share in range(11)
    }
    result = {"version": version("annif"), "training": training, "tagging": tagging, "tags": tags}
    (folder / "annif.json").write_text(json.dumps(result))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
