"""How often an owner's own writes meet a conflict that swkeys caused."""

import random
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from opensearchpy import ConflictError, OpenSearch

from benchmarks.ingest_rig import Rig, made_up
from swkeys import IndexTagger

_RATE, _SECONDS, _LATEST_EDIT, _THREADS = 100, 40, 2.0, 300
_CHANGE = {"doc": {"probe": 1}}


def _condition(reply: dict[str, Any]) -> dict[str, int]:
    return {"if_seq_no": reply["_seq_no"], "if_primary_term": reply["_primary_term"]}


def _edit_each(client: OpenSearch, name: str, texts: Sequence[str], tag: Callable[[Any], Any]) -> None:
    """Each new document is edited once, at a random moment soon afterwards, when our write is likeliest."""
    edits: dict[str, Callable[[str, dict[str, Any]], object]] = {
        "_update": lambda id_, saved: client.update(index=name, id=id_, body=_CHANGE),
        "a read, and at once a write with if_seq_no": lambda id_, saved: client.update(
            index=name, id=id_, body=_CHANGE, **_condition(client.get(index=name, id=id_))
        ),
        "a write with the if_seq_no of the first write": lambda id_, saved: client.update(
            index=name, id=id_, body=_CHANGE, **_condition(saved)
        ),
    }
    chance = random.Random(0)

    def conflicts(source: Any, how: str, pause: float) -> tuple[str, bool]:
        saved = client.index(index=name, body=source)
        time.sleep(pause)
        try:
            edits[how](saved["_id"], saved)
        except ConflictError:
            return how, True
        return how, False

    with ThreadPoolExecutor(_THREADS) as pool:
        started, running = time.monotonic(), []
        for number, text in enumerate(texts):
            time.sleep(max(0, started + number / _RATE - time.monotonic()))
            how, pause = chance.choice(list(edits)), chance.uniform(0, _LATEST_EDIT)
            running.append(pool.submit(conflicts, tag({"text": text}), how, pause))
    outcomes = Counter(future.result() for future in running)
    for how in edits:
        tried = outcomes[how, True] + outcomes[how, False]
        print(f"  {how}: {outcomes[how, True]:,} of {tried:,} ({outcomes[how, True] / tried:.1%})")


def conflicts(rig: Rig, data: Path) -> None:
    texts = list(made_up(data, _RATE * _SECONDS, 1000, seed=3))
    client = OpenSearch(rig.cluster.settings.url, pool_maxsize=_THREADS)
    for label in ("Tagged by a worker", "Tagged first"):
        with rig.index("conflicts") as name, rig.worker():
            print(f"{label}, conflicts of an edit within {_LATEST_EDIT:.0f} s of the document's first write:")
            tag = IndexTagger(name, rig.cluster).tag if label == "Tagged first" else dict
            tag({"text": texts[0]})
            _edit_each(client, name, texts, tag)
