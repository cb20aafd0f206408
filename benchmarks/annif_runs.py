"""Runs Annif on a tagged set, in the Python that `ANNIF_PYTHON` names."""

import gzip
import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.tagged_sets import TaggedSet


def annif_results(tagged: TaggedSet) -> dict[str, Any] | None:
    """CPU seconds of `training` and `tagging`, and the five best `tags` for each share that MLLM may have.

    Annif is slow, so results are kept in the folder `ANNIF_RESULTS`, if that is set.
    """
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(os.environ.get("ANNIF_RESULTS", temporary), tagged.name)
        if not (folder / "annif.json").exists():
            if "ANNIF_PYTHON" not in os.environ:
                return None
            _run(tagged, folder)
        return json.loads((folder / "annif.json").read_text())


def _run(tagged: TaggedSet, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    train = [(f"{title}\n\n{text}".strip(), tags) for (text, title), tags in tagged.train]
    test = [f"{title}\n\n{text}".strip() for (text, title), _ in tagged.test]
    (folder / "set.json").write_text(json.dumps({"train": train, "test": test}))
    if (vocabulary := tagged.vocabulary_file) is None:
        lines = (f"<http://example.org/{number}>\t{label}\n" for number, label in enumerate(tagged.labels))
        (vocabulary := folder / "labels.tsv").write_text("".join(lines), "utf-8")
    elif vocabulary.suffix == ".gz":
        content = gzip.decompress(vocabulary.read_bytes())
        (vocabulary := folder / vocabulary.stem).write_bytes(content)
    command = [os.environ["ANNIF_PYTHON"], Path(__file__).with_name("annif_peer.py"), folder, vocabulary]
    with (folder / "annif.log").open("w") as log:
        subprocess.run(command, check=True, stdout=log, stderr=log)
