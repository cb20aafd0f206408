"""Tags documents in this process. Workers run the same functions in an extraction process."""

import functools
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import msgspec

from swkeys.cluster.collection import AbstractCollection, IndexedCollection, as_renamed
from swkeys.cluster.connection import Cluster
from swkeys.cluster.frequencies import ClusterFrequencies
from swkeys.cluster.inputs import Inputs
from swkeys.cluster.setups import Setup
from swkeys.cluster.tags import (
    CONCEPT_KEYS,
    concept_fields,
    document_of,
    is_intact,
    stored_form,
    value_at,
)
from swkeys.ingest.parents.inherited import own_keywords
from swkeys.ingest.tagging.changes import (
    are_alike,
    are_among,
    are_close_calls,
    are_in_prose,
    fits,
    only_drifted,
)
from swkeys.ingest.tagging.fingerprint import Fingerprint, hash_of_text
from swkeys.ingest.tagging.own_tags import behind_own, own_tags_of
from swkeys.keywords.core.options import Options
from swkeys.keywords.core.types import Document, Keyword, TextError
from swkeys.keywords.taggers.decided import Choices, Listed, decided_tags
from swkeys.keywords.taggers.vocabulary.concepts import Vocabulary

Tags = dict[str, Any]
"""Our object in a document's source."""
Outcome = Tags | TextError | None
"""New tags, or why there are none. None if the document's own should stay."""

_RUNNERS_UP, _MOST_TAGS = 30, 1000


class Content(NamedTuple):
    """What a document's tags are made from. Tag fields that name the same fields have the same."""

    document: Document
    own_tags: tuple[str, ...]
    choices: tuple[Choices, ...]
    digest: str

    @classmethod
    def of(cls, source: Mapping[str, Any], setup: Setup, choices: tuple[Choices, ...] = ()) -> "Content":
        document, own = document_of(source, setup), own_tags_of(source, setup)
        hashed = (*own, msgspec.json.encode(choices).decode()) if choices else own
        return cls(document, own, choices, hash_of_text(document, hashed))


class Pending(NamedTuple):
    """A document that may need new tags."""

    document: Document
    fingerprint: str
    own_tags: tuple[str, ...] = ()
    stored: list[Keyword] | None = None
    """Its tags, if they were made from the same text."""
    former_options: str | None = None
    """The key of the options that made those, if they are not today's. Empty if they are forgotten."""
    has_other_model: bool = False
    """Whether its weights, and not only its tags, are worth comparing."""
    stored_concepts: Mapping[str, Any] | None = None
    follows_only_options: bool = False
    """Whether its tags stay, unless it is the changed options that change them."""
    choices: tuple[Choices, ...] = ()
    """What a language model and people decided about its tags."""
    needs_screening: bool = False
    """Whether its stored tags are from a release that could leak words into them."""
    chunk_lengths: tuple[int, ...] = ()
    """If it is a parent, its text is that of chunks of these lengths."""
    wants_runners_up: bool = False
    """Whether it gets `top` tags however weak they are."""


class DocumentTagger:
    """Tags documents' sources with one setup's options, profile and word counts. Threads may share it."""

    def __init__(
        self, cluster: Cluster, setup: Setup, unsaved: Sequence[bytes] = (), *, first: bool = False
    ) -> None:
        """With `first`, the sources are on their way to the index."""
        self.setup, self.collection = setup, IndexedCollection(cluster, setup, unsaved)
        self._current = Fingerprint.of_inputs(self.collection.inputs)._replace(is_tagged_first=first)
        earlier = [{"profile": key} for key in (setup.profile.equivalent_keys if setup.profile else ())]
        self._equivalent_models = {
            Fingerprint.of_inputs(self.collection.inputs | other).model for other in ({}, *earlier)
        }
        self.further = [
            DocumentTagger(cluster, other, unsaved, first=first) for other in setup.further_setups()
        ]
        self._share_counts()

    def keep_counts_of(self, earlier: "DocumentTagger") -> None:
        for own, former in zip((self, *self.further), (earlier, *earlier.further), strict=False):
            own.collection.keep_counts_of(former.collection)
        self._share_counts()

    def _share_counts(self) -> None:
        """Tag fields that are made of the same text need ask the cluster about its words only once."""
        by_text: dict[object, ClusterFrequencies] = {}
        for tagger in (self, *self.further):
            text, collection = (tagger.setup.fields, tagger.setup.title_field), tagger.collection
            collection.frequencies = by_text.setdefault(text, collection.frequencies)

    def tag(self, source: Mapping[str, Any]) -> Outcome:
        return self.tag_many([source])[0]

    def tag_many(
        self, sources: Sequence[Mapping[str, Any]], choices: Sequence[tuple[Choices, ...]] = ()
    ) -> list[Outcome]:
        """Returns what to put under each one's target. Raises `ClusterError` if counts can't be had."""
        checked = [
            self.pending(source, value_at(source, self.setup.target), choices=its)
            for source, its in zip(sources, choices or [()] * len(sources), strict=True)
        ]
        outcomes = iter(make_tags(self.collection, [pending for pending in checked if pending]))
        return [next(outcomes) if pending else None for pending in checked]

    def lacks(self, source: Mapping[str, Any], choices: tuple[Choices, ...]) -> bool:
        """Returns whether the source's tags were not made from its text and these choices."""
        pending = self.pending(source, value_at(source, self.setup.target), choices=choices)
        return bool(pending and pending.stored is None)

    def pending(
        self,
        source: Mapping[str, Any],
        tags: object,
        *,
        automatic: bool = False,
        choices: tuple[Choices, ...] = (),
    ) -> Pending | None:
        return self.pending_for(Content.of(source, self.setup, choices), tags, automatic=automatic)

    def pending_for(self, content: Content, tags: object, *, automatic: bool) -> Pending | None:
        """Returns the document as pending, or None if `tags` were made from this text, options and model.

        An `automatic` write, which nobody asked for, could conflict with the owner's. So a new profile or
        release is then no reason to change a document that was tagged first.
        """
        document, own, choices, digest = content
        now = self._current.with_text(digest)
        if not tags or not isinstance(tags, dict):
            return Pending(document, str(now), own, choices=choices)
        then = Fingerprint.parse(tags.get("fingerprint"))
        if then.text != now.text or not is_intact(tags):
            return Pending(document, str(now), own, choices=choices)
        spared = then.is_tagged_first and automatic
        if then.options == now.options and (then.model == now.model or spared) and then.is_screened:
            return None
        now = now._replace(is_tagged_first=now.is_tagged_first or then.is_tagged_first)
        former = None
        if then.options != now.options:
            # Tags can be made again under former options, but not under a former vocabulary or model.
            earlier = () if self.setup.owner_inputs else self.setup.earlier_options
            former = next((key for key in earlier if key.startswith(then.options)), "")
        concepts = {key: tags[key] for key in CONCEPT_KEYS if key in tags}
        has_other_model = then.model not in self._equivalent_models
        return Pending(
            document,
            str(now),
            own,
            own_keywords(tags),
            former,
            has_other_model,
            concepts,
            follows_only_options=spared,
            choices=choices,
            needs_screening=not then.is_screened,
        )


def make_tags(collection: AbstractCollection, batch: Sequence[Pending]) -> list[Outcome]:
    """Extracts the keywords, and leaves stored tags alone unless they really change."""
    if not batch:
        return []
    counts, in_use = collection.counts(), collection.extractor()
    vocabulary = as_renamed(in_use.vocabulary, in_use.options) if in_use.vocabulary else None

    def extract(places: Sequence[int], inputs: Inputs | None = None, **changed: Any) -> dict[int, Any]:
        if not places:
            return {}
        documents = [_to_extract(batch[place]) for place in places]
        extractor, unchanged = collection.extractor(inputs, **changed), collection.extractor(inputs)
        tags = {
            place: behind_own(batch[place].own_tags, found, extractor.options.top, unchanged)
            for place, found in zip(places, extractor.extract_many(documents, counts), strict=True)
        }
        if decided := [place for place in places if batch[place].choices]:
            listed, top = lists_of(extractor.options), extractor.options.top
            tags |= {place: _decided(batch[place], tags[place], top, listed) for place in decided}
        return tags

    new = extract([place for place, pending in enumerate(batch) if not pending.wants_runners_up])
    new |= extract([place for place, pending in enumerate(batch) if pending.wants_runners_up], min_weight=0)
    stored = {
        place: pending.stored
        for place, pending in enumerate(batch)
        if pending.stored is not None
        and not isinstance(new[place], TextError)
        and pending.stored_concepts == concept_fields(pending.stored, vocabulary)
    }
    kept = {place for place in stored if are_alike(stored[place], new[place])}
    doubtful = {
        place for place in stored.keys() - kept if not _fails_screening(batch[place], new[place], vocabulary)
    }

    # With the same word counts on both sides, any difference is the doing of the changed options.
    for former in {batch[place].former_options for place in doubtful} - {None}:
        places = [place for place in doubtful if batch[place].former_options == former]
        before = extract(places, collection.inputs | {"options": former}) if former else stored
        for place in places:
            if isinstance(before[place], TextError) or not are_alike(before[place], new[place]):
                doubtful.remove(place)

    options = in_use.options
    # A worker may lack the language of a text that its writer could tag.
    kept |= {
        place
        for place, pending in enumerate(batch)
        if pending.follows_only_options
        and pending.former_options is None
        and isinstance(new[place], TextError)
    }
    doubtful = {place for place in doubtful if fits(stored[place], options)}
    kept |= {place for place in doubtful if batch[place].follows_only_options}
    kept |= {place for place in doubtful if only_drifted(stored[place], new[place])}
    longer = extract(sorted(doubtful - kept), top=min(options.top + _RUNNERS_UP, _MOST_TAGS), min_weight=0)
    for place, runners_up in longer.items():
        if are_among(stored[place], runners_up) and (
            not batch[place].has_other_model
            or are_close_calls(stored[place], new[place], runners_up, batch[place].document.title)
        ):
            kept.add(place)
    return [
        None if place in kept else _outcome(new[place], pending, vocabulary)
        for place, pending in enumerate(batch)
    ]


def _to_extract(pending: Pending) -> Document:
    """Returns the document. A parent's chunks are read apart, since their markup doesn't join up."""
    if not pending.chunk_lengths:
        return pending.document
    from swkeys.keywords.text.reading import read  # it loads numba

    (text, title), ends = pending.document, accumulate(pending.chunk_lengths, initial=0)
    chunks = [read(Document(text[start:end])) for start, end in pairwise(ends)]
    # Their order is known only roughly, but one that has a title most likely opens the parent.
    first, *rest = sorted(chunks, key=lambda chunk: not chunk.title)
    parts = (first.title if title else "", first.text, *(part for each in rest for part in reversed(each)))
    return Document("\n\n".join(filter(None, parts)), title or first.title)


def _fails_screening(pending: Pending, new: Sequence[Keyword], vocabulary: Vocabulary | None) -> bool:
    """Returns whether a stored tag that is not given today is leaked, or an editor's in another spelling."""
    if not pending.needs_screening:
        return False
    gone = dict(pending.stored or ()).keys() - dict(new).keys()
    free = [tag for tag in gone if not vocabulary or vocabulary.find(tag) is None]
    return bool(gone & {*pending.own_tags}) or not are_in_prose(free, pending.document)


@functools.lru_cache(maxsize=8)
def lists_of(options: Options) -> Listed:
    """Returns the function that applies these options' lists to tags from elsewhere."""
    from swkeys.keywords.taggers.choosing.tags import Chooser  # it loads numba

    return Chooser(options, 0).listed


def _decided(
    pending: Pending, found: list[Keyword] | TextError, top: int, listed: Listed
) -> list[Keyword] | TextError:
    # A text that can't be tagged still gets the tags that were decided on.
    tags = [] if isinstance(found, TextError) else found
    own = sum(weight == 1 for _, weight in tags[: len(pending.own_tags)])
    decided = decided_tags(tags, pending.choices, top, listed, own)
    return found if isinstance(found, TextError) and not decided else decided


def _outcome(found: list[Keyword] | TextError, pending: Pending, vocabulary: Vocabulary | None) -> Outcome:
    if isinstance(found, TextError):
        return found
    return stored_form(found) | concept_fields(found, vocabulary) | {"fingerprint": pending.fingerprint}
