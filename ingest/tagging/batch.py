"""Tags a batch of documents: decides which need it, extracts, writes back, and lists the failures."""

import hashlib
import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from swkeys.cluster.frequencies import ClusterFrequencies
from swkeys.cluster.reading.feed import Revision
from swkeys.cluster.reading.indices import Index
from swkeys.cluster.setups import Setup
from swkeys.cluster.state import State
from swkeys.cluster.tags import document_of, stored_form
from swkeys.cluster.writing.safety import WriteMode
from swkeys.cluster.writing.source import DocumentError, Source
from swkeys.cluster.writing.write_back import Change, write_back
from swkeys.errors import SwkeysError
from swkeys.ingest.extraction.process import ExtractionProcess, Poison
from swkeys.ingest.tagging.failures import Failure, failures_of, replace_failures
from swkeys.keywords.types import MAX_CHARACTERS, Document, TextError

log = logging.getLogger(__name__)

# Tags made among fewer documents note that number, and are made again when the corpus has outgrown it.
USEFUL_CORPUS = 1000
_GROWTH, _LEAST_GROWN_CORPUS = 4, 100


def outgrown_up_to(corpus_size: int) -> int:
    """Tags that were made among this many documents, or fewer, are now worth making again."""
    return corpus_size // _GROWTH if corpus_size >= _LEAST_GROWN_CORPUS else 0


class Verdict(NamedTuple):
    """On a document whose tags are not what they should be. It has new `tags`, or else an `error`."""

    hit: Revision
    source: Source | None
    fingerprint: str = ""
    tags: dict[str, Any] | None = None
    error: SwkeysError | None = None


@dataclass
class Tally:
    tagged: int = 0
    failed: int = 0
    settled: list[int] = field(default_factory=list)
    """The sequence numbers of our writes that nobody needs to read back."""

    def add(self, other: "Tally") -> None:
        self.tagged += other.tagged
        self.failed += other.failed


class BatchTagger:
    """Of one setup. Threads may share it."""

    def __init__(self, state: State, setup: Setup) -> None:
        self.state, self.setup = state, setup
        self.options, self.digest = setup.options, setup.digest()
        self.frequencies = ClusterFrequencies(state.cluster, setup)

    def fingerprint(self, document: Document) -> str:
        hashed = hashlib.blake2b(f"{self.digest}{len(document.title)}:".encode(), digest_size=12)
        for part in (document.title, document.text):
            hashed.update(part.encode())
        return hashed.hexdigest()

    def judge(
        self,
        hits: Sequence[Revision],
        extraction: ExtractionProcess,
        *,
        force: bool = False,
        earlier: Sequence[Failure] = (),
    ) -> list[Verdict]:
        """Writes nothing, and leaves out the documents that are tagged as they should be."""
        corpus_size = self.frequencies.documents()
        poisons = {failure.poison: failure.reason for failure in earlier if not force}
        verdicts, waiting, documents = [], [], []
        for hit in hits:
            try:
                source = Source(hit.source, self.setup.target)
                document = document_of(source.leading_to(self.setup.fields), self.setup)
            except DocumentError as error:
                verdicts.append(Verdict(hit, None, error=error))
                continue
            verdict = Verdict(hit, source, fingerprint := self.fingerprint(document))
            if not force and _is_current(source.tags, fingerprint, corpus_size):
                continue
            if fingerprint in poisons:
                verdicts.append(verdict._replace(error=Poison(poisons[fingerprint])))
            elif (length := len(document.text) + len(document.title)) > MAX_CHARACTERS:
                reason = f"Its text has {length:,} characters; the limit is {MAX_CHARACTERS:,}. Split it."
                verdicts.append(verdict._replace(error=TextError(reason)))
            else:
                waiting.append(verdict)
                documents.append(document)
        provisional = {"corpus_size": corpus_size} if 0 < corpus_size < USEFUL_CORPUS else {}
        results = extraction.extract(self.options, documents, self.frequencies)
        for (hit, read, fingerprint, _, _), found in zip(waiting, results, strict=True):
            if isinstance(found, TextError):
                verdicts.append(Verdict(hit, read, fingerprint, error=found))
            else:
                tags = stored_form(found) | {"fingerprint": fingerprint} | provisional
                verdicts.append(Verdict(hit, read, fingerprint, tags))
        return verdicts

    def tag(
        self,
        index: Index,
        mode: WriteMode,
        shard: int,
        hits: Sequence[Revision],
        extraction: ExtractionProcess,
        *,
        force: bool = False,
    ) -> Tally:
        tally = Tally()
        if not hits:
            return tally
        earlier = failures_of(self.state, index.identity, shard, hits)
        verdicts = self.judge(hits, extraction, force=force, earlier=earlier)
        # A document that fails loses the tags of its earlier text.
        changes = [
            Change(v.hit, v.source, v.tags) for v in verdicts if v.source and (v.tags or v.source.tags)
        ]
        results = write_back(self.state.cluster, index, mode, self.setup.target, changes)
        written = {change.hit.id: result for change, result in zip(changes, results, strict=True)}
        failures = []
        for verdict in verdicts:
            result = written.get(verdict.hit.id)
            if error := verdict.error or (result if isinstance(result, DocumentError) else None):
                seq_no = result if isinstance(result, int) else verdict.hit.seq_no
                failures.append(failure_of(verdict._replace(error=error), index, shard, seq_no))
            elif isinstance(result, int) and verdict.tags:
                tally.tagged += 1
                if "corpus_size" not in verdict.tags:  # else the corpus may have grown as we wrote
                    tally.settled.append(result)
        if new := replace_failures(self.state, earlier, failures):
            first = new[0]
            log.warning(
                "%d documents of %s could not be tagged. The first is %r: %r",
                *(len(new), index.name, first.document, first.reason),
            )
        tally.failed = len(failures)
        return tally


def _is_current(tags: dict[str, Any], fingerprint: str, corpus_size: int) -> bool:
    made_among = tags.get("corpus_size")
    outgrown = isinstance(made_among, int) and made_among <= outgrown_up_to(corpus_size)
    return tags.get("fingerprint") == fingerprint and not outgrown


def failure_of(verdict: Verdict, index: Index, shard: int, seq_no: int) -> Failure:
    return Failure(
        identity=index.identity,
        document=verdict.hit.id,
        routing=verdict.hit.routing,
        shard=shard,
        seq_no=seq_no,
        reason=str(verdict.error)[:500],
        poison=verdict.fingerprint if isinstance(verdict.error, Poison) else None,
    )
