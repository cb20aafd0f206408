"""Tags a batch of documents: decides which need it, extracts, writes back, and lists the failures."""

import logging
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from swkeys.cluster.collection import facet_vocabulary_of
from swkeys.cluster.decisions import Address, Located
from swkeys.cluster.decisions.matching import holding, stored_for
from swkeys.cluster.failures import Failure, failures_of, replace_failures
from swkeys.cluster.parents import Chunks
from swkeys.cluster.reading.feed import Revision
from swkeys.cluster.reading.indices import Index, Schema
from swkeys.cluster.setups import Setup
from swkeys.cluster.state import State
from swkeys.cluster.tags import document_of
from swkeys.cluster.writing.mapping import complete_mapping
from swkeys.cluster.writing.nested import NestedTags
from swkeys.cluster.writing.safety import WriteMode
from swkeys.cluster.writing.source import DocumentError, Source
from swkeys.cluster.writing.write_back import Change, write_back
from swkeys.errors import SwkeysError
from swkeys.ingest.extraction.process import ExtractionProcess, Poison
from swkeys.ingest.parents.inherited import are_same, refused, with_parent
from swkeys.ingest.parents.sharing import Inheritance, inherit
from swkeys.ingest.tagging.documents import Content, DocumentTagger
from swkeys.ingest.tagging.nested import NestedOutcome, tag_nested
from swkeys.keywords.core.sharing import sharing
from swkeys.keywords.core.types import MAX_CHARACTERS, TextError
from swkeys.keywords.taggers.decided import Choices

log = logging.getLogger(__name__)


class Verdict(NamedTuple):
    """The verdict on a document whose tags are not what they should be. It has new `tags`, or else an
    `error`.
    """

    hit: Revision
    source: Source | None
    fingerprint: str = ""
    tags: dict[str, Any] | None = None
    error: SwkeysError | None = None
    further: dict[str, dict[str, Any] | NestedTags | None] | None = None
    """The new tags of its further tag fields. If one of those fails, it has both `tags` and an `error`."""


@dataclass
class Tally:
    tagged: int = 0
    failed: int = 0
    settled: list[int] = field(default_factory=list)
    """The sequence numbers of our writes that nobody needs to read back."""
    behind: set[str] = field(default_factory=set)
    """The ids of other chunks of the same parents, whose tags must follow."""

    def add(self, other: "Tally") -> None:
        self.tagged += other.tagged
        self.failed += other.failed


class BatchTagger:
    """Tags the stored documents of one setup. Threads may share it."""

    def __init__(self, state: State, setup: Setup, unsaved: Sequence[bytes] = ()) -> None:
        self.state, self.setup, self.digest = state, setup, setup.digest()
        self.documents = DocumentTagger(state.cluster, setup, unsaved)

    def judge(
        self,
        index: Index,
        hits: Sequence[Revision],
        extraction: ExtractionProcess,
        *,
        force: bool = False,
        automatic: bool = False,
        earlier: Sequence[Failure] = (),
        keep_up: bool = False,
        inheritance: Inheritance | None = None,
    ) -> list[Verdict]:
        """Leaves out the documents whose tags can stay. Only `keep_up` has it write, to decisions.

        Without `inheritance`, chunks keep what they have from their parents.
        """
        poisons = {failure.poison: failure.reason for failure in earlier if not force}
        decided, force_or_not = (
            self._choices(self.setup, index, hits, keep_up),
            {"force": force, "automatic": automatic},
        )
        contents = defaultdict[Hashable, dict[int, Content]](dict)
        with sharing({} if self.documents.further else None):
            verdicts = self._judge_field(
                self.documents, hits, extraction, poisons, decided, contents, **force_or_not
            )
            verdicts = self._with_parents(self.documents, hits, verdicts, decided, inheritance)
            for tagger in self.documents.further:
                if path := tagger.setup.nested:
                    by_id = {verdict.hit.id: verdict for verdict in verdicts}
                    read = [
                        by_id.get(hit.id) or Verdict(hit, Source(hit.source, self.setup.target))
                        for hit in hits
                    ]
                    sources = [verdict.source for verdict in read if verdict.source]
                    outcomes = tag_nested(tagger, path, sources, extraction, poisons, **force_or_not)
                    verdicts = self._with_nested(read, outcomes, tagger.setup.target)
                    continue
                decided = self._choices(tagger.setup, index, hits, keep_up)
                found = self._judge_field(
                    tagger, hits, extraction, poisons, decided, contents, **force_or_not
                )
                found = self._with_parents(tagger, hits, found, decided, inheritance)
                verdicts = self._joined(verdicts, found, tagger.setup.target)
        return verdicts

    @staticmethod
    def _with_nested(read: list[Verdict], outcomes: list[NestedOutcome], target: str) -> list[Verdict]:
        """Joins the outcomes to those of `read` that have a source, and leaves out what needs nothing."""
        verdicts, remaining = [], iter(outcomes)
        for verdict in read:
            tags, error, fingerprint = next(remaining) if verdict.source else NestedOutcome()
            if verdict.source and (tags or error) and not (verdict.tags or verdict.error):
                verdict = verdict._replace(tags=verdict.source.tags)
            if tags:
                verdict = verdict._replace(further=(verdict.further or {}) | {target: tags})
            if error and not verdict.error:
                verdict = verdict._replace(error=error, fingerprint=fingerprint)
            if verdict.tags or verdict.error:
                verdicts.append(verdict)
        return verdicts

    def _with_parents(
        self,
        tagger: DocumentTagger,
        hits: Sequence[Revision],
        verdicts: list[Verdict],
        decided: Mapping[str, tuple[Choices, ...]],
        inheritance: Inheritance | None,
    ) -> list[Verdict]:
        """Returns the verdicts with the parents' tags, and one more for each chunk that has others."""
        if not inheritance:
            return verdicts
        target, by_id = tagger.setup.target, {verdict.hit.id: verdict for verdict in verdicts}
        vocabulary = facet_vocabulary_of(self.state.cluster, tagger.setup)
        for hit in hits:
            terms = inheritance.terms.get((target, hit.id, hit.routing), [])
            verdict = by_id.get(hit.id) or Verdict(hit, Source(hit.source, target))
            if verdict.source and not verdict.error:
                held = verdict.source.tags
                removed = refused(terms, decided.get(hit.id, ()), tagger.setup)
                tags = with_parent(verdict.tags or held, terms, removed, vocabulary)
                if verdict.tags or not are_same(tags, held):
                    by_id[hit.id] = verdict._replace(tags=tags)
        return list(by_id.values())

    def _inheritance(
        self, index: Index, schema: Schema, hits: Sequence[Revision], extraction: ExtractionProcess
    ) -> Inheritance | None:
        """Returns None if the documents have no parents, and no tags from former ones."""
        if chunks := Chunks.in_index(self.state.cluster, self.setup, index, schema):
            sizes = chunks.sizes_of_parents([hit.id for hit in hits])
            return inherit(self.state, self.documents, chunks, sizes, extraction)
        return Inheritance() if any(b'"parent_terms"' in bytes(hit.source) for hit in hits) else None

    def _joined(self, verdicts: list[Verdict], further: list[Verdict], target: str) -> list[Verdict]:
        """Returns one verdict for each document, so that one write serves all its tag fields."""
        joined = {verdict.hit.id: verdict for verdict in verdicts}
        for other in further:
            if not (verdict := joined.get(other.hit.id)):
                source = Source(other.hit.source, self.setup.target)
                verdict = Verdict(other.hit, source, tags=source.tags)
            if other.source and (other.tags or other.source.tags):
                verdict = verdict._replace(further=(verdict.further or {}) | {target: other.tags})
            if other.error and not verdict.error:
                verdict = verdict._replace(error=other.error, fingerprint=other.fingerprint)
            joined[other.hit.id] = verdict
        return list(joined.values())

    @staticmethod
    def _judge_field(
        tagger: DocumentTagger,
        hits: Sequence[Revision],
        extraction: ExtractionProcess,
        poisons: Mapping[str | None, str],
        decided: Mapping[str, tuple[Choices, ...]],
        contents: defaultdict[Hashable, dict[int, Content]],
        *,
        force: bool,
        automatic: bool,
    ) -> list[Verdict]:
        """Judges one tag field. It leaves in `contents` what it reads, for the next of the same text."""
        verdicts, waiting, setup, paths = [], [], tagger.setup, tagger.setup.source_fields
        known = contents[setup.fields, setup.title_field, setup.tags_field]
        for place, hit in enumerate(hits):
            try:
                source, choices = Source(hit.source, setup.target), decided.get(hit.id, ())
                if not (content := known.get(place)) or content.choices != choices:
                    content = known[place] = Content.of(source.leading_to(paths), setup, choices)
                pending = tagger.pending_for(content, None if force else source.tags, automatic=automatic)
            except DocumentError as error:
                verdicts.append(Verdict(hit, None, error=error))
                continue
            if not pending:
                continue
            if pending.fingerprint in poisons:
                poison = Poison(poisons[pending.fingerprint])
                verdicts.append(Verdict(hit, source, pending.fingerprint, error=poison))
            elif (length := sum(map(len, pending.document))) > MAX_CHARACTERS:
                reason = f"Its text has {length:,} characters; the limit is {MAX_CHARACTERS:,}. Split it."
                verdicts.append(Verdict(hit, source, pending.fingerprint, error=TextError(reason)))
            else:
                waiting.append((hit, source, pending))
        outcomes = extraction.make_tags(tagger.collection, [pending for _, _, pending in waiting])
        for (hit, read, pending), outcome in zip(waiting, outcomes, strict=True):
            if isinstance(outcome, TextError):
                verdicts.append(Verdict(hit, read, pending.fingerprint, error=outcome))
            elif outcome:
                verdicts.append(Verdict(hit, read, pending.fingerprint, outcome))
        return verdicts

    def _choices(
        self, setup: Setup, index: Index, hits: Sequence[Revision], keep_up: bool
    ) -> dict[str, tuple[Choices, ...]]:
        """Returns what was decided about these documents of one shard, by id."""
        stored, documents = stored_for(self.state, setup, [hit.id for hit in hits]), []
        for hit in hits if stored else ():
            if (hit.id, hit.routing) in stored:
                with suppress(DocumentError):
                    text = Source(hit.source, setup.target).leading_to(setup.fields)
                    address = Address(index.name, hit.id, hit.routing)
                    documents.append(Located(address, document_of(text, setup), hit.version, hit.seq_no))
        found = holding(self.state, setup, stored, documents, keep_up=keep_up)
        return {seen.address.id: its.choices() for seen, its in zip(documents, found, strict=True)}

    def tag(
        self,
        index: Index,
        schema: Schema,
        mode: WriteMode,
        shard: int,
        hits: Sequence[Revision],
        extraction: ExtractionProcess,
        *,
        force: bool = False,
        automatic: bool = False,
        refresh: bool = False,
    ) -> Tally:
        tally = Tally()
        if not hits:
            return tally
        earlier = failures_of(self.state, index.identity, shard, hits)
        if inheritance := self._inheritance(index, schema, hits, extraction):
            tally.behind = inheritance.behind - {hit.id for hit in hits}
        verdicts = self.judge(
            index,
            hits,
            extraction,
            force=force,
            automatic=automatic,
            earlier=earlier,
            keep_up=True,
            inheritance=inheritance,
        )
        # A document that fails loses the tags of its earlier text.
        changes = [
            Change(v.hit, v.source, v.tags, v.further)
            for v in verdicts
            if v.source and (v.further or (v.tags or {}) != v.source.tags or not v.error)
        ]
        if changes:  # an index of format 1 gets the new fields here
            complete_mapping(self.state.cluster, index.name, schema, self.setup)
        results = write_back(self.state.cluster, index, schema, mode, changes, refresh=refresh)
        written = {change.hit.id: result for change, result in zip(changes, results, strict=True)}
        failures = []
        for verdict in verdicts:
            result = written.get(verdict.hit.id)
            if error := verdict.error or (result if isinstance(result, DocumentError) else None):
                seq_no = result if isinstance(result, int) else verdict.hit.seq_no
                failures.append(failure_of(verdict._replace(error=error), index, shard, seq_no))
            elif isinstance(result, int) and verdict.tags:
                tally.tagged += 1
                if not self.setup.parent_field:  # a chunk is read back, as its parent may have changed since
                    tally.settled.append(result)
        if new := replace_failures(self.state, earlier, failures):
            first = new[0]
            log.warning(
                "%d documents of %s could not be tagged. The first is %r: %r",
                *(len(new), index.name, first.document, first.reason),
            )
        tally.failed = len(failures)
        return tally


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
