"""Keeps track of the indices that may be searched, and of what a query needs to know about each."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any
from zlib import crc32

import msgspec

from swkeys.cluster.collection import IndexedCollection, facet_vocabulary_of
from swkeys.cluster.connection import Cluster, ClusterError
from swkeys.cluster.reading.queries import search
from swkeys.cluster.setups import Setup, find_setup, list_setups
from swkeys.cluster.tags import document_of
from swkeys.keywords.core.encoder_files import EncoderError
from swkeys.keywords.core.options import Options
from swkeys.keywords.core.types import TextError
from swkeys.keywords.taggers.vocabulary.concepts import Vocabulary
from swkeys.search.errors import Missing, in_plain_words
from swkeys.search.index.hierarchy import Hierarchy, hierarchy_of
from swkeys.search.index.mapping import Json, MappedFields, TextFields, ValueField
from swkeys.search.index.recent import Recent

if TYPE_CHECKING:
    from swkeys.keywords.extractor import Extractor
    from swkeys.keywords.terms.vectors import Vectors

_SECONDS_REMEMBERED, _SECONDS_FOR_LANGUAGES = 5, 300
_SAMPLED_FOR_LANGUAGES = 20
_LONGEST_TAG = 200


@dataclass(frozen=True)
class SearchIndex:
    """All that a query needs to know about an index."""

    setup: Setup
    text_fields: TextFields
    value_fields: Mapping[str, ValueField] = field(default_factory=dict)
    """Those of the setup's facets and displayed fields that can be counted."""
    languages: tuple[str, ...] = ("en",)
    collection: IndexedCollection | None = None
    """The stored profile and the word counts, if there is a cluster to ask."""
    concepts: ValueField | None = None
    """The field of broader concepts, if tags come from a vocabulary or a model."""
    concrete: tuple[str, ...] = ()
    """The open indices that the name stands for."""
    parent: ValueField | None = None
    """The field that results are grouped by, if the documents are chunks."""

    @cached_property
    def extractor(self) -> "Extractor":
        return self.collection.extractor() if self.collection else _extractor(self.setup.options)

    @cached_property
    def vectors(self) -> "Vectors | None":
        """Returns the vectors for its main language.

        The shipped ones stand in for an encoder that is not here.
        """
        from swkeys.keywords.terms.vectors import vectors_for  # it loads numba

        try:
            return vectors_for(self.setup.options, self.languages[0])
        except EncoderError:
            return vectors_for(Options(), self.languages[0])

    @cached_property
    def vocabulary(self) -> Vocabulary | None:
        """Returns the owner's vocabulary, or that of their model."""
        return facet_vocabulary_of(self.collection.cluster, self.setup) if self.collection else None

    @cached_property
    def hierarchy(self) -> Hierarchy | None:
        vocabulary = self.vocabulary if self.concepts else None
        return hierarchy_of(vocabulary) if vocabulary and vocabulary.broader else None

    def spell(self, tag: str) -> str:
        return self.extractor.spell(tag) if len(tag) <= _LONGEST_TAG else tag

    @cached_property
    def facet_fields(self) -> dict[str, ValueField]:
        return {
            name: self.value_fields[name] for name in self.setup.facet_fields if name in self.value_fields
        }

    @cached_property
    def range_fields(self) -> dict[str, ValueField]:
        return {name: field for name, field in self.value_fields.items() if field.is_ordered}

    @cached_property
    def sort_fields(self) -> dict[str, ValueField]:
        return {name: field for name, field in self.range_fields.items() if not field.nested}

    @property
    def date_fields(self) -> dict[str, ValueField]:
        return {name: field for name, field in self.sort_fields.items() if field.is_date}

    @property
    def tags(self) -> ValueField:
        return ValueField(self.setup.terms_field, "keyword")

    @property
    def shown_dates(self) -> dict[str, str]:
        return {name: f.path for name, f in self.date_fields.items() if name in self.setup.display}

    @property
    def fetching(self) -> Json:
        """Returns the part of a search's body that fetches what may be shown. No other field ever leaves."""
        body: Json = {"_source": [*self.setup.fields, *self.setup.display, *self.setup.tag_fields]}
        # As the cluster read them: the source may hold a date in any format and zone.
        if dates := [{"field": path, "format": "strict_date_time"} for path in self.shown_dates.values()]:
            body["docvalue_fields"] = dates
        return body


@lru_cache(maxsize=64)
def _extractor(options: Options) -> "Extractor":
    # Loading it takes half a second, which a search without boosting need not wait for.
    from swkeys.keywords.extractor import Extractor

    return Extractor(options)


def ask(cluster: Cluster, name: str, body: Json, **params: Any) -> Any:
    """Sends one search, which is answered by every shard or not at all."""
    # The same copies of the shards answer a query each time, so ties fall the same way on every page.
    preference = crc32(msgspec.json.encode(body.get("query")))
    try:
        return search(cluster, name, body, preference=preference, **params)
    except ClusterError as error:
        raise in_plain_words(error, name) from None


class ServedIndices:
    """Every index that is set up, or only `names`. A name may be an alias of an index that is set up."""

    def __init__(self, cluster: Cluster, names: Sequence[str] = ()) -> None:
        self._cluster, self._names = cluster, names
        self._recent, self._languages = Recent(_SECONDS_REMEMBERED), Recent(_SECONDS_FOR_LANGUAGES)
        self._collections: dict[str, IndexedCollection] = {}

    def names(self) -> list[str]:
        return list(self._setups())

    def get(self, name: str = "") -> SearchIndex:
        """Returns the index of that name, or else the first. Raises `Missing` if it is not served."""
        setups = self._setups()
        if not setups or (name and name not in setups):
            self._recent = Recent(_SECONDS_REMEMBERED)  # It may have been set up a moment ago.
            setups = self._setups()
        name = name or next(iter([*setups, *self._names]), "")
        # Links that name an index live on after `swkeys reindex` has moved its setup to an alias.
        name = name if name in setups else next((key for key, s in setups.items() if name in s.copies), name)
        if setup := setups.get(name):
            return self._recent.get(("index", name), lambda: self._describe(setup))
        if name in self._names:
            raise Missing(f"{name} is not set up, or is gone. Check the name, or run: swkeys setup {name}")
        if not setups:
            raise Missing("No index is set up yet. Run: swkeys setup INDEX --field title --field text")
        raise Missing(f"{name[:100]} is not set up for search. Choose one of: {', '.join(setups)}.")

    def _setups(self) -> dict[str, Setup]:
        return self._recent.get("setups", self._load)

    def _load(self) -> dict[str, Setup]:
        if not self._names:
            return {setup.name: setup for setup in list_setups(self._cluster)}
        found = {name: find_setup(self._cluster, name) for name in self._names}
        return {name: msgspec.structs.replace(setup, name=name) for name, setup in found.items() if setup}

    def with_all_dates(self, index: SearchIndex) -> SearchIndex:
        """Returns the index with every date field, also those that the setup does not name for display."""
        dates = MappedFields(self._cluster, index.setup.name, ["*"]).dates()
        return replace(index, value_fields={**index.value_fields, **dates})

    def _describe(self, setup: Setup) -> SearchIndex:
        valued = (*setup.facet_fields, *setup.display)
        parent = [setup.parent_field] if setup.parent_field else []
        mapped = MappedFields(
            self._cluster, setup.name, (*setup.fields, *valued, setup.broader_field, *parent)
        )
        collection = self._collection_of(setup)
        return SearchIndex(
            setup,
            mapped.text_fields(setup.fields, setup.terms_field),
            {path: found for path in valued if (found := mapped.countable(path))},
            self._languages_of(setup, collection),
            collection,
            mapped.countable(setup.broader_field)
            if setup.owner_inputs.keys() & {"vocabulary", "model"}
            else None,
            mapped.indices,
            mapped.countable(parent[0]) if parent else None,
        )

    def _collection_of(self, setup: Setup) -> IndexedCollection:
        """Returns the same collection until the setup changes, as it keeps its word counts."""
        kept = self._collections.get(setup.name)
        if kept is None or kept.setup.digest() != setup.digest():
            kept = self._collections[setup.name] = IndexedCollection(self._cluster, setup)
        return kept

    def _languages_of(self, setup: Setup, collection: IndexedCollection) -> tuple[str, ...]:
        """Returns the index's languages, which stand in for a query's: that is too short to show its own."""
        if (language := setup.options.language) != "auto":
            return (language,)
        if setup.profile and (profile := collection.extractor().profile) and profile.languages:
            return tuple(dict.fromkeys([*profile.languages, *filter(None, profile.field_languages.values())]))
        found = self._languages.get_many([setup.name], lambda _: self._sampled_languages(setup))
        return found.get(setup.name, ("en",))

    def _sampled_languages(self, setup: Setup) -> dict[str, tuple[str, ...]]:
        """Detects the languages of an index without a profile, such as one that has just been set up."""
        from swkeys.keywords.text.languages.detection import detect

        query = {"function_score": {"random_score": {"seed": 0, "field": "_seq_no"}}}
        body = {
            "query": query,
            "size": _SAMPLED_FOR_LANGUAGES,
            "_source": setup.fields,
            "terminate_after": 5000,
        }
        seen: Counter[str] = Counter()
        for hit in ask(self._cluster, setup.name, body)["hits"]["hits"]:
            with suppress(TextError):
                seen[detect(" ".join(document_of(hit.get("_source", {}), setup))[:2000]).code] += 1
        common = tuple(language for language, count in seen.most_common() if count > seen.total() / 10)
        return {setup.name: common} if common else {}
