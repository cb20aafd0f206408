"""Finds documents, shows them with their tags, and stores a person's decisions about them."""

import time
from collections.abc import Sequence
from typing import Any

from swkeys.cluster.decisions import PERSON, Decided, Decision, decisions_for, located
from swkeys.cluster.decisions.matching import identities_of
from swkeys.cluster.decisions.records import SpotCheck, group_of, text_hash
from swkeys.cluster.reading.checkpoints import all_visible_checkpoints
from swkeys.cluster.reading.indices import resolve
from swkeys.cluster.reading.queries import all_of
from swkeys.cluster.setups import Setup
from swkeys.cluster.state import Record
from swkeys.cluster.tags import keywords_in, read_tags, texts_at, value_at
from swkeys.errors import SwkeysError
from swkeys.ingest.decisions.documents import Hit, hits_with_ids
from swkeys.ingest.extraction.process import borrowed_extraction
from swkeys.ingest.parents.inherited import refused, with_parent
from swkeys.ingest.tagging.documents import Outcome, Tags, lists_of
from swkeys.keywords.core.types import Keyword
from swkeys.keywords.taggers.decided import tag_key
from swkeys.review import models
from swkeys.review.edits import ADDED, REMOVED, ROOM, TAG, Entries, Value, edit_decisions, new_event
from swkeys.review.errors import Conflict
from swkeys.review.index import ReviewedIndex
from swkeys.search.errors import InvalidRequest, Missing
from swkeys.search.hits import shown_text

PAGE_SIZE = 20
LONGEST_TEXT, _SNIPPET, _LONGEST_TITLE, _READ_FOR_TITLE = 20_000, 400, 150, 3000
_WRITES_TRIED = 3
_WEIGHT_IF_UNKNOWN = 0.5


def fetching(setup: Setup) -> dict[str, Any]:
    """Returns the parts of a search that give its hits all that `located` and `shown` need."""
    return {"_source": [*setup.source_fields, setup.target], "version": True, "seq_no_primary_term": True}


def find(index: ReviewedIndex, words: str, tag: str, page: int) -> models.Documents:
    """Returns a page of the documents that have all the words, or that id, and the tag."""
    setup = index.setup()
    by_words = {
        "query": words,
        "fields": setup.fields,
        "type": "cross_fields",
        "operator": "and",
        "lenient": True,
    }
    either = [{"multi_match": by_words}, {"ids": {"values": [words], "boost": 1000}}]
    query = all_of({"term": {setup.terms_field: tag}} if tag else None)
    query["bool"]["must"] = [{"bool": {"should": either}}] if words else []
    body = {"query": query, "from": (page - 1) * PAGE_SIZE, "size": PAGE_SIZE}
    found = index.search(body | fetching(setup))["hits"]
    return models.Documents(
        total=found["total"]["value"], documents=shown(index, setup, found["hits"], _SNIPPET)
    )


def view(index: ReviewedIndex, place: models.Place) -> models.ShownDocument:
    setup = index.setup()
    return shown(index, setup, [_hit_at(index, setup, place)])[0]


def example(hit: Hit, setup: Setup) -> models.Example:
    read = shown_text(hit, setup, _READ_FOR_TITLE)
    title = _clipped(" ".join((read.title or read.text).split()), _LONGEST_TITLE) or hit["_id"]
    return models.Example(id=hit["_id"], routing=hit.get("_routing"), index=hit["_index"], title=title)


def shown(
    index: ReviewedIndex,
    setup: Setup,
    hits: Sequence[Hit],
    longest: int = LONGEST_TEXT,
    *,
    retag: bool = False,
) -> list[models.ShownDocument]:
    """Returns the documents with their stored tags, or with `retag` those that they are due to get."""
    documents = [located(hit, setup) for hit in hits]
    decided = decisions_for(index.state, setup, documents)
    tags = (
        _due_tags(index, setup, hits, decided) if retag else [read_tags(_source(hit), setup) for hit in hits]
    )
    views = []
    for hit, seen, its, keywords in zip(hits, documents, decided, tags, strict=True):
        read = shown_text(hit, setup, max(_READ_FOR_TITLE, 4 * longest))
        inherited = {*texts_at(_source(hit), f"{setup.target}.inherited")}
        views.append(
            models.ShownDocument(
                **seen.address._asdict(),
                revision=text_hash(seen.document),
                title=_clipped(read.title, 2 * _LONGEST_TITLE),
                text=_clipped(read.text, longest),
                is_cut=len(read.text) > longest,
                tags=[
                    models.ShownTag(text=t, weight=weight, reason=its.reason(t), is_inherited=t in inherited)
                    for t, weight in keywords
                ],
                removed=list(its.person.removed) if its.person else [],
                is_confirmed=bool(its.person and its.person.room == 0),
            )
        )
    return views


def decide(index: ReviewedIndex, asked: models.DecisionRequest) -> models.Decided:
    """Stores the decision, and then writes the document."""
    setup = index.setup(to_write=True)
    hit = _hit_at(index, setup, asked)
    seen = located(hit, setup)
    if asked.revision not in (None, text_hash(seen.document)):
        raise Conflict(
            "The document's text has changed since it was shown, so nothing was saved. Open it again."
        )
    names = lists_of(setup.options)(asked.add)
    if None in names:
        raise InvalidRequest(
            f"“{asked.add[names.index(None)]}” is blocked. Take it off the block list first."
        )
    added = _as_in_facet(index, setup, list(filter(None, names)))
    if both := {*map(tag_key, added)} & {*map(tag_key, asked.remove)}:
        raise InvalidRequest(f"“{min(both)}” is both added and removed. Send it in one of the lists.")
    [decided] = decisions_for(index.state, setup, [seen], keep_up=True)
    identity = identities_of(index.state, setup).get(seen.address.index, "")
    known = decided.person or Decision.blank(setup, PERSON, seen, identity)
    weights = dict(_due_tags(index, setup, [hit], [decided])[0]) if asked.keep or asked.confirm else {}
    # A sender that lists nothing to keep confirms the tags that the document has.
    kept = asked.keep if "keep" in asked.model_fields_set else list(weights)

    def wish(entries: Entries) -> Entries:
        tags = [tag for part, tag in entries if part == TAG]
        spellings: dict[str, list[str]] = {}  # a tag may have been renamed since it was decided on
        for tag, name in zip(tags, lists_of(setup.options)(tags), strict=True):
            spellings.setdefault(tag_key(name or tag), []).append(tag)
        stated = {*map(tag_key, (*added, *asked.remove))} | spellings.keys()
        wanted: dict[tuple[str, str], Value] = {
            (TAG, tag): weights.get(tag, _WEIGHT_IF_UNKNOWN) for tag in kept if tag_key(tag) not in stated
        }
        for state, listed in ((ADDED, added), (REMOVED, asked.remove)):
            for tag in listed:
                wanted |= {(TAG, other): None for other in spellings.get(tag_key(tag), ())} | {
                    (TAG, tag): state
                }
        return wanted | ({ROOM: 0} if asked.confirm else {})

    edits = edit_decisions(index, [(known, wish)], asked.name, refresh=False).get(known.key, ())
    event = new_event(setup, asked.name, edits=edits, action="document", document=known.key)
    records: dict[str, Record] = {event.key: event} if edits else {}
    if asked.drawn and asked.confirm and not decided.person:
        records[known.key] = SpotCheck(
            identity=group_of(setup, PERSON),
            document=known.key,
            shown=len({*kept, *asked.remove}),
            accepted=len({*kept} - {*asked.remove}),
            tagger=asked.drawn,
            at=time.time(),
        )
    index.state.put(records)  # its refresh shows the decision too
    hit, note = written(index, hit)
    [document] = shown(index, setup, [hit], retag=bool(note))
    return models.Decided(document=document, event=event.key if edits else None, note=note)


def written(index: ReviewedIndex, hit: Hit) -> tuple[Hit, str | None]:
    """Writes a document's decisions into it. Returns it as it then is, and why not if that failed."""
    setup, reason = index.setup(), "swkeys status tells why."
    if setup.tag_first_only:
        return hit, "The decision is saved. It shows when the writer next tags and sends this document."
    place = models.Place(id=hit["_id"], routing=hit.get("_routing"), index=hit["_index"])
    try:
        for _ in range(_WRITES_TRIED):  # the owner's write, or a worker's, may come between
            index.write([located(hit, setup).address])
            hit = _hit_at(index, setup, place)
            [decided] = decisions_for(index.state, setup, [located(hit, setup)])
            if not index.tagger().lacks(_source(hit), decided.choices()):
                return hit, None
    except SwkeysError as error:
        reason = str(error)
    return hit, f"The decision is saved, but the document could not be written yet. {reason}"


def _hit_at(index: ReviewedIndex, setup: Setup, place: models.Place) -> Hit:
    def matching() -> list[Hit]:
        hits = hits_with_ids(index.cluster, setup, [place.id])
        hits = (hit for hit in hits if place.index in (None, "", hit["_index"]))
        return [hit for hit in hits if hit.get("_routing") == (place.routing or None)]

    if not (hits := matching()):  # a CMS may decide on a document that it has only just indexed
        all_visible_checkpoints(index.cluster, list(resolve(index.cluster, setup.name).values()))
        hits = matching()
    if not hits:
        routed = f"the routing {place.routing}" if place.routing else "no routing"
        raise Missing(
            f"{setup.name} has no document {place.id[:100]} with {routed}. It may have been deleted."
        )
    if len(hits) > 1:
        names = ", ".join(sorted(hit["_index"] for hit in hits)[:5])
        raise InvalidRequest(f"Several indices have a document {place.id[:100]}: {names}. Name one as index.")
    return hits[0]


def _due_tags(
    index: ReviewedIndex, setup: Setup, hits: Sequence[Hit], decided: Sequence[Decided]
) -> list[list[Keyword]]:
    tagger, sources = index.tagger(), [_source(hit) for hit in hits]
    checked = [
        tagger.pending(source, value_at(source, setup.target), choices=its.choices())
        for source, its in zip(sources, decided, strict=True)
    ]
    made = iter(list[Outcome]())
    if waiting := list(filter(None, checked)):
        with borrowed_extraction() as extraction:
            made = iter(extraction.make_tags(tagger.collection, waiting))
    outcomes = [next(made) if pending else None for pending in checked]
    return [
        _with_inherited(outcome, source, its, setup)
        if isinstance(outcome, dict)
        else read_tags(source, setup)
        for source, outcome, its in zip(sources, outcomes, decided, strict=True)
    ]


def _with_inherited(tags: Tags, source: dict[str, Any], decided: Decided, setup: Setup) -> list[Keyword]:
    terms = list(texts_at(source, f"{setup.target}.parent_terms"))
    return keywords_in(with_parent(tags, terms, refused(terms, decided.choices(), setup), None))


def _as_in_facet(index: ReviewedIndex, setup: Setup, tags: list[str]) -> list[str]:
    """Returns each tag as the vocabulary or the facet has it. One that is new stays as it was typed."""
    if not tags:
        return []
    extractor = index.tagger().collection.extractor()
    if vocabulary := extractor.vocabulary:
        tags = [tag if vocabulary.find(tag) is None else extractor.facet_value(tag) for tag in tags]
    forms = [(tag, extractor.facet_value(tag), tag.lower()) for tag in tags]
    counts = index.counts(setup, sorted({form for each in forms for form in each}))
    return [next((form for form in each if counts[form]), each[0]) for each in forms]


def _source(hit: Hit) -> dict[str, Any]:
    source: dict[str, Any] = hit.get("_source", {})
    return source


def _clipped(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[:longest].rstrip() + "…"
