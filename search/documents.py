"""One document, why it has its keywords, and the documents most like it."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from swkeys.cluster.connection import Cluster
from swkeys.cluster.frequencies import ClusterFrequencies
from swkeys.cluster.reading.queries import all_of
from swkeys.keywords.types import Explanation, TextError
from swkeys.search.boosting import tag_clause
from swkeys.search.errors import Missing
from swkeys.search.hits import shown_hit, text_of
from swkeys.search.indices import SearchIndex
from swkeys.search.matching import Json
from swkeys.search.request import DocumentRequest
from swkeys.search.results import DocumentView, Hit
from swkeys.search.searcher import Searcher
from swkeys.search.text.highlight import Highlighter

if TYPE_CHECKING:
    from swkeys.keywords.corpus import AskedCounts, Corpus

LONGEST_TEXT = 100_000
_RELATED, _KEYWORDS_FOR_RELATED = 6, 50


class _Frequencies(ClusterFrequencies):
    """An index's frequencies, with the counts kept from one document's page to the next."""

    def __init__(self, cluster: Cluster, index: SearchIndex) -> None:
        from swkeys.keywords.corpus import AskedCounts, Corpus  # it loads numba

        super().__init__(cluster, index.setup)
        self._extractor = index.extractor
        self._decoded = lru_cache(maxsize=1)(Corpus.of_saved_phrases)
        self._counts = lru_cache(maxsize=1)(lambda edition: AskedCounts(self))

    def counts(self) -> "AskedCounts":
        self.documents()  # This starts a new edition if one is due.
        return self._counts(self.edition)

    def sample(self) -> "Corpus":
        return self._decoded(self.of_phrases(lambda texts: self._extractor.count(texts).saved_phrases()))


class Documents:
    def __init__(self, searcher: Searcher) -> None:
        self._searcher = searcher
        self._frequencies: dict[str, tuple[str, _Frequencies]] = {}
        self._explaining = threading.Lock()

    def view(self, request: DocumentRequest) -> DocumentView:
        index = self._searcher.indices.get(request.index)
        # A search, not a GET: it respects an alias's filter, and needs no routing value.
        body = {"query": _only(request.id, request.source), "size": 1, "_source": index.shown_fields}
        if not (found := self._searcher.ask(index, body)["hits"]["hits"]):
            raise Missing(f"{index.setup.name} has no document {request.id[:100]}. It may have been deleted.")
        plain = Highlighter((), "auto")
        document = shown_hit(found[0], index.setup, plain)
        text = text_of(found[0], index.setup).text
        notes = []
        try:
            explanation = self._explain(index, found[0])
        except TextError as error:
            explanation = None
            notes.append(str(error))
        if explanation and not document.keywords and explanation.keywords:
            notes.append("Not tagged yet. Below are the keywords that it would get now.")
        elif explanation and _texts(explanation) != {tag.text for tag in document.keywords}:
            notes.append(
                "This analysis was made just now. It differs from the stored keywords, "
                "as the index's word counts, the text or the settings have changed since tagging."
            )
        if len(text) > LONGEST_TEXT:
            notes.append(f"Only the first {LONGEST_TEXT:,} characters of the text are shown.")
        related = [shown_hit(hit, index.setup, plain) for hit in self._related(index, document)]
        return DocumentView(document, text[:LONGEST_TEXT], explanation, " ".join(notes), related)

    def _explain(self, index: SearchIndex, hit: Json) -> Explanation:
        setup = index.setup
        digest, frequencies = self._frequencies.get(setup.name, ("", None))
        if digest != setup.digest():
            frequencies = _Frequencies(self._searcher.cluster, index)
            self._frequencies[setup.name] = setup.digest(), frequencies
        # One at a time, which bounds the memory that huge documents can take.
        with self._explaining:
            return index.extractor.explain(text_of(hit, setup), frequencies.counts())

    def _related(self, index: SearchIndex, document: Hit) -> Sequence[Json]:
        """By the dot product of the two documents' keyword weights."""
        tags = document.keywords[:_KEYWORDS_FOR_RELATED]
        if not tags:
            return []
        shared = [tag_clause(index, tag.text, tag.weight) for tag in tags]
        query = {"bool": {"should": shared, "must_not": [_only(document.id, document.index)]}}
        body = {"query": query, "size": _RELATED, "_source": index.shown_fields, "track_total_hits": False}
        return list(self._searcher.ask(index, body)["hits"]["hits"])


def _only(identifier: str, source: str) -> Json:
    return all_of({"ids": {"values": [identifier]}}, {"term": {"_index": source}} if source else None)


def _texts(explanation: Explanation) -> set[str]:
    return {keyword.text for keyword in explanation.keywords}
