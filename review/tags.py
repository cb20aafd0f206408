"""The facet's tags with their counts, our suggestions, and changes to tags wherever they are."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import Any

from swkeys.cluster.collection import facet_vocabulary_of
from swkeys.cluster.connection import ClusterError
from swkeys.cluster.decisions.records import Edit
from swkeys.cluster.reading.sample import sample_sources
from swkeys.cluster.setups import Setup
from swkeys.cluster.tags import read_tags
from swkeys.ingest.lists import LISTS
from swkeys.ingest.tagging.documents import lists_of
from swkeys.keywords.reports.curation import TagCounts
from swkeys.review import models
from swkeys.review.documents import example
from swkeys.review.edits import LISTED, Entries, Value, Wish, edit_setup, record
from swkeys.review.index import ReviewedIndex
from swkeys.review.renewed import Renewed
from swkeys.search.errors import InvalidRequest, Missing

PAGE_SIZE, _COMPLETIONS, _EXAMPLES = 30, 8, 2
_COMMONEST = 10_000
_SAMPLED, _CONSIDERED_FOR_BLOCKS, _MOST_SUGGESTED = 2000, 50, 20
_MOST_RETAGGED_AT_ONCE, _MOST_LABELS_READ = 1000, 100_000


class Tags:
    """Threads may share it."""

    def __init__(self, index: ReviewedIndex) -> None:
        self._index = index
        self._commonest = Renewed(self._count_commonest)
        self._suggested = Renewed(self._suggest)
        self._named: dict[str, int] = {}
        """The tags that reviewers have given, which the counts may not have yet."""

    def note(self, tags: Sequence[str]) -> None:
        self._named = dict.fromkeys(tags, 1) | dict([*self._named.items()][:_COMMONEST])

    def page(self, text: str, page: int) -> models.TagPage:
        """Returns the commonest tags that hold the text, each with its count as it is now."""
        setup, end = self._index.setup(), page * PAGE_SIZE
        found = self._holding(text)
        if text and len(found) <= end and len(self._commonest.get()) == _COMMONEST:
            found = self._search_all(setup, text, end + 1) | found
        names = sorted(found, key=lambda tag: (-found[tag], tag))[end - PAGE_SIZE : end]
        sources = {"_source": setup.fields, "size": _EXAMPLES}
        tags = [
            models.CountedTag(
                tag=tag,
                count=hits["total"]["value"],
                examples=[example(hit, setup) for hit in hits["hits"]],
                is_protected=tag in setup.options.protected,
            )
            for tag, hits in self._index.with_each_tag(setup, names, sources).items()
            if hits["hits"]
        ]
        return models.TagPage(tags=sorted(tags, key=lambda tag: -tag.count), has_more=len(found) > end)

    def completions(self, text: str) -> list[models.CountedTag]:
        """Returns common tags for a reviewer who has typed this much. Those that begin with it come first."""
        found, typed = self._holding(text), text.casefold()
        word = re.compile(rf"(?<![a-z0-9]){re.escape(typed)}")
        names = sorted(
            (tag for tag in found if word.search(tag.casefold())),
            key=lambda tag: (tag.casefold() != typed, not tag.casefold().startswith(typed), -found[tag], tag),
        )
        if typed and len(names) < _COMPLETIONS:
            names += self._labels_with(word, {*names})
        return [models.CountedTag(tag=tag, count=found.get(tag, 0)) for tag in names[:_COMPLETIONS]]

    def _labels_with(self, word: re.Pattern[str], known: set[str]) -> list[str]:
        """Returns some labels of the setup's vocabulary, which no document may have yet."""
        setup = self._index.setup()
        if not (vocabulary := facet_vocabulary_of(self._index.cluster, setup)):
            return []
        labels = islice(vocabulary.labels, _MOST_LABELS_READ)
        matching = sorted(
            {label for label in labels if word.search(label.casefold())} - known,
            key=lambda label: (len(label), label),
        )
        return list(filter(None, lists_of(setup.options)(matching[: 2 * _COMPLETIONS])))

    def suggestions(self) -> list[models.Suggestion]:
        """Returns those that the lists have not settled yet."""
        options = self._index.setup().options
        listed = lists_of(options)
        return [
            each
            for each in self._suggested.get()
            if each.tag not in options.protected and listed(tags := [each.tag, each.to or each.tag]) == tags
        ][:_MOST_SUGGESTED]

    def preview(self, change: models.TagChange) -> models.Touched:
        setup = self._index.setup()
        _wish(change, setup)
        return models.Touched(documents=self._index.count({"terms": {setup.terms_field: change.tags}}))

    def change(self, change: models.TagChange) -> models.Touched:
        touched = self.preview(change)
        edits = edit_setup(self._index, _wish(change, self._index.setup()))
        self.retag_after(edits, change.tags)
        return models.Touched(
            documents=touched.documents, event=record(self._index, change.name, edits, action="lists")
        )

    def unlist(self, asked: models.Unlisting) -> models.Done:
        if not (edits := edit_setup(self._index, lambda _: {(asked.list, asked.entry): None})):
            raise Missing(f"“{asked.entry}” is not on the {asked.list} list. Someone may have taken it off.")
        self.retag_after(edits)
        return models.Done(event=record(self._index, asked.name, edits, action="lists"))

    def retag_after(self, edits: Sequence[Edit], tags: Sequence[str] = ()) -> None:
        """Begins to retag the documents that these edits of the lists are likely to touch."""
        edits = [edit for edit in edits if edit.part in LISTS][:_MOST_RETAGGED_AT_ONCE]
        if not edits:
            return
        setup = self._index.setup()
        names = {*tags, *(str(name) for edit in edits for name in edit[1:3] if name not in (None, LISTED))}
        self.note([*names, *(str(edit.after) for edit in edits if edit.after not in (None, LISTED))])
        holding = [{"terms": {field: sorted(names)}} for field in (setup.terms_field, setup.broader_field)]
        self._index.retag_soon({"bool": {"should": holding}})
        # A tag that is unblocked or newly protected is on no document yet, so we go by its words.
        for edit in edits[:_COMPLETIONS]:
            if (edit.part == "protect") == bool(edit.after):
                words = {"query": edit.entry, "fields": setup.fields, "operator": "and", "lenient": True}
                self._index.retag_soon({"bool": {"filter": [setup.is_tagged, {"multi_match": words}]}})

    def _holding(self, text: str) -> dict[str, int]:
        typed, counts = text.casefold(), self._commonest.get()
        named = self._named if self._commonest.is_slow or len(counts) == _COMMONEST else {}
        found = {tag: count for tag, count in counts.items() if typed in tag.casefold()}
        unseen = [tag for tag in named if typed in tag.casefold() and tag not in found][:PAGE_SIZE]
        return found | {tag: n for tag, n in self._index.counts(self._index.setup(), unseen).items() if n}

    def _count_commonest(self) -> dict[str, int]:
        return self._counted({"field": self._index.setup().terms_field, "size": _COMMONEST})

    def _search_all(self, setup: Setup, text: str, size: int) -> dict[str, int]:
        pattern = f".*{''.join(map(_either_case, text))}.*"
        terms = {"field": setup.terms_field, "size": size, "include": pattern}
        try:
            return self._counted(
                terms | {"execution_hint": "map"}, query={"regexp": {setup.terms_field: pattern}}
            )
        except ClusterError as error:
            if error.status != 400:
                raise
        return self._counted(terms)  # slower, but allowed without search.allow_expensive_queries

    def _counted(self, terms: dict[str, Any], **body: Any) -> dict[str, int]:
        reply = self._index.search({"size": 0, "aggs": {"tags": {"terms": terms}}, **body})
        return {
            b["key"]: b["doc_count"] for b in reply.get("aggregations", {}).get("tags", {}).get("buckets", [])
        }

    def _suggest(self) -> list[models.Suggestion]:
        setup = self._index.setup()
        sources = sample_sources(self._index.cluster, setup, setup.tag_fields, _SAMPLED, setup.is_tagged)
        counts = TagCounts([text for text, _ in read_tags(source, setup)] for source in sources)
        blocks = counts.blocks(_CONSIDERED_FOR_BLOCKS, setup.name)
        return [
            *(models.Suggestion(action="block", tag=b.tag, reason=b.reason) for b in blocks),
            *(
                models.Suggestion(action="merge", tag=m.variant, to=m.tag, reason=m.reason)
                for m in counts.merges()
            ),
        ]


def _either_case(character: str) -> str:
    """Returns Lucene's regular expression for it. There a backslash before a letter names a class."""
    forms = sorted(form for form in {character, character.lower(), character.upper()} if len(form) == 1)
    return f"[{''.join(forms)}]" if character.isalnum() else f"\\{character}"


def _wish(change: models.TagChange, setup: Setup) -> Wish:
    """Returns what the change does to the lists. Raises `InvalidRequest` if it can't be made."""
    tags, to = change.tags, change.to
    if change.action == "block":
        blocked = {("block", _literal(tag)): LISTED for tag in tags}
        return lambda _: blocked | {("protect", tag): None for tag in tags}
    if change.action == "protect":
        return lambda _: (
            {("protect", tag): LISTED for tag in tags} | {("block", _literal(t)): None for t in tags}
        )
    if not to or tags == [to]:
        raise InvalidRequest("Give the name that the tag is to have.")
    if lists_of(setup.options)([to]) == [None] and to not in setup.options.renamed:
        raise InvalidRequest(f"“{to}” is blocked. Take it off the block list first, or choose another name.")

    def renamed(entries: Entries) -> Entries:
        # Renames don't chain, so those that led to one of these tags now lead to the new name.
        earlier = [old for (part, old), new in entries.items() if part == "rename" and new in tags]
        wanted: dict[tuple[str, str], Value] = {("rename", tag): to for tag in (*earlier, *tags)}
        return wanted | {("rename", to): None}

    return renamed


def _literal(tag: str) -> str:
    return tag.replace("*", "\\*")
