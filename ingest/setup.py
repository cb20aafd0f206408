"""Sets up an index, alias, pattern or data stream. Every index is checked before any is changed."""

import difflib
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from typing import Any

import msgspec

from swkeys.cluster.collection import IndexedCollection
from swkeys.cluster.connection import Cluster, Unavailable
from swkeys.cluster.parents import drop_parents, exact_form
from swkeys.cluster.reading.indices import Index, Schema, describe, resolve
from swkeys.cluster.reading.queries import count
from swkeys.cluster.reading.sample import sample_sources
from swkeys.cluster.setups import (
    DEFAULT_TARGET,
    MOST_TARGETS,
    Setup,
    change_setup,
    indices_of,
    setups_sharing,
)
from swkeys.cluster.state import MOST_LISTED, State
from swkeys.cluster.tags import leads_to, texts_at, value_at
from swkeys.cluster.tenants import alias_filters
from swkeys.cluster.writing.mapping import complete_mappings, is_guessed, require_free_targets
from swkeys.cluster.writing.nested import nested_around
from swkeys.cluster.writing.safety import Refusal
from swkeys.cluster.writing.source import Source
from swkeys.errors import SwkeysError
from swkeys.ingest.extraction.process import borrowed_extraction
from swkeys.ingest.following.adoption import bring_up_to_date, examine, unfollow
from swkeys.ingest.following.followed import Followed
from swkeys.ingest.lists import extended_lists
from swkeys.ingest.profiles import delete_profile_of_release_0_2, with_profile
from swkeys.ingest.tagging.documents import DocumentTagger
from swkeys.keywords.core.options import Options

_HOLD_STRINGS = {"text", "match_only_text", "search_as_you_type", "keyword", "wildcard", "annotated_text"}
_HOLD_STRINGS |= {"semantic", "semantic_text"}
_LONGEST_NAME = 400
_ENOUGH_SAMPLES = 300
_EARLIER_OPTIONS_KEPT = 32
_SAMPLED_FOR_ESTIMATE = 1000
_MOST_PLANS = 10
_MOST_TENANTS = 100

Change = Callable[[Setup | None], Setup]
"""A function that makes the wanted setup of the stored one, if there is one. It may be run several times."""


@dataclass(frozen=True)
class Plan:
    """A setup that has been checked, and is not stored yet."""

    setup: Setup
    stored: Setup | None
    """The setup that it was made from."""
    change: Change
    records: list[Followed]
    notes: list[str]
    unsaved: list[bytes]
    """The blobs that it names."""
    tagged: int = 0
    """Documents that will be checked again."""
    rewrites: int = 0
    """About how many of those will be rewritten."""


@dataclass(frozen=True)
class SetupReport:
    setup: Setup
    indices: list[str]
    untagged: int
    retagging: bool
    rewrites: int
    notes: list[str]


def revised(name: str, stored: Setup | None, chosen: Mapping[str, Any], **given: Any) -> Setup:
    """Returns the stored setup, or the defaults, with what was given. `chosen` holds fields of `Options`.

    Entries of a list are added to those it has. An empty list clears it.
    """
    given = {key: value for key, value in given.items() if value not in (None, ())}
    for key in given.keys() & {"fields", "display", "facets"}:
        given[key] = tuple(dict.fromkeys(filter(None, map(str.strip, given[key]))))
    setup = msgspec.structs.replace(stored or Setup(name=name, fields=()), name=name, **given)
    if "title_field" not in given and "fields" in given and setup.title_field not in setup.fields:
        setup.title_field = next((path for path in setup.fields if path.lower() == "title"), None)
    setup.parent_field = setup.parent_field or None
    setup.title_field, setup.tags_field = setup.title_field or None, setup.tags_field or None
    if setup.title_field and setup.title_field not in setup.fields:
        setup.fields = (setup.title_field, *setup.fields)
    options = setup.options if stored else Options()
    setup.extraction = replace(options, **{**chosen, **extended_lists(options, chosen)}).to_dict()
    _require_sound(setup)
    return setup


def of_target(target: str | None, change: Change) -> Change:
    """Returns the change as one to this tag field. A new name adds a further field, on the same text."""

    def changed(stored: Setup | None) -> Setup:
        if not stored or not target or target == stored.target:
            return change(stored)
        new = Setup(name="", fields=stored.fields, title_field=stored.title_field, target=target)
        with_new = msgspec.structs.replace(stored, further=(*stored.further, new))
        return stored.with_further(change(with_new.of_target(target)))

    return changed


def _require_apart(setup: Setup) -> None:
    if len(every := setup.of_every_target()) > MOST_TARGETS:
        raise SwkeysError(
            f"An index can have {MOST_TARGETS} tag fields. Take one off with swkeys remove --target."
        )
    for one, other in permutations(every, 2):
        for path in (other.target, *other.source_fields):
            if leads_to(one.target, path):
                raise SwkeysError(f"{path} is inside the tag field {one.target}. Choose another --target.")


def _require_sound(setup: Setup) -> None:
    if not setup.fields:
        raise SwkeysError("No text field is given. Name one or more, as in --field title --field text.")
    if len(setup.name.encode()) > _LONGEST_NAME:
        raise SwkeysError(f"The name is over {_LONGEST_NAME} bytes. Use an alias or a pattern.")
    if not re.fullmatch(r"[A-Za-z][\w-]{0,99}(\.[A-Za-z][\w-]{0,99}){0,9}", setup.target, re.ASCII):
        raise SwkeysError(
            f"--target is {setup.target!r}. Give a name of letters, digits, _ and -, or a path of such names."
        )
    if setup.tags_field and (leads_to(setup.target, setup.tags_field) or {"*", ","} & {*setup.tags_field}):
        raise SwkeysError(
            f"--tags-field is {setup.tags_field}. Name one field of your own, outside the target."
        )
    for path in setup.fields:
        if leads_to(setup.target, path) or leads_to(path, setup.target):
            raise SwkeysError(
                f"The text field {path} is inside the target, or holds it. Choose another --target."
            )
        if "*" in path or "," in path:
            raise SwkeysError(f"--field {path} is not one field. Repeat --field for each, with no wildcards.")


def _with_nested_targets(setup: Setup, stored: Setup | None, schemas: Sequence[Schema]) -> Setup:
    """Returns the setup with a note of each tag field that is inside a nested field.

    Such a field is always a further one, since search and review need tags on the document itself.
    """

    def nested_path(each: Setup) -> str | None:
        return next((path for schema in schemas for path in nested_around(schema, each.target)), each.nested)

    if not stored and nested_path(setup):
        setup = msgspec.structs.replace(setup, target=DEFAULT_TARGET).with_further(setup)
    for each in setup.further_setups():
        if path := nested_path(each):
            if setup.tag_first_only:
                raise SwkeysError(f"Only workers tag the objects of {path}. Leave out --tag-first-only.")
            if not (inner := tuple(field for field in each.fields if leads_to(path, field))):
                raise SwkeysError(f"No text field is inside {path}. Name one, as in --field {path}.text.")
            fields = tuple(field for field in each.fields if field in inner or field == each.title_field)
            setup = setup.with_further(msgspec.structs.replace(each, nested=path, fields=fields))
    return setup


def _nested_digests(setup: Setup) -> set[tuple[str, str]]:
    return {(each.target, each.digest()) for each in setup.further if each.nested}


def _describe_all(state: State, name: str, stored: Setup | None) -> list[tuple[Index, Schema]]:
    names = resolve(state.cluster, name)
    if not names and "*" not in name:
        raise SwkeysError(f"There is no index, alias or data stream {name}. Check the name.")
    if names and not stored and state.count(Followed) + len(names) > MOST_LISTED:
        raise SwkeysError(f"That is over {MOST_LISTED:,} indices. Share them between several --state-index.")
    return [describe(state.cluster, each) for each in names]


def _check(
    state: State, setup: Setup, stored: Setup | None, described: Sequence[tuple[Index, Schema]]
) -> tuple[list[Followed], list[str]]:
    """Returns a record for each index, and notes for the user."""
    _require_apart(setup)
    if not described:
        return [], [f"No index matches {setup.name} yet. Workers will take each one that does."]
    filters = alias_filters(state.cluster, setup.name)
    setup.is_tenant = stored.is_tenant if stored else setup.name in filters
    _require_no_overlap(state.cluster, setup.name, filters)
    records, samples = [], list[Source]()
    for index, schema in described:
        if setup.tag_first_only:
            require_free_targets(index.name, schema, setup)
            continue
        followed, sources = _examine(state, setup, index, schema, several=len(described) > 1)
        records.append(followed)
        samples += sources if len(samples) < _ENOUGH_SAMPLES else []
    every, schemas = setup.of_every_target(), [schema for _, schema in described]
    setup.has_guessed_mapping = any(is_guessed(schema, each.target) for schema in schemas for each in every)
    notes = (note for each in every for note in check_fields(each, schemas, samples))
    return records, list(dict.fromkeys(notes))


def plan(cluster: Cluster, name: str, change: Change, inputs: Iterable[bytes] = ()) -> Plan:
    """Checks every index for this change, learns a profile if one is due, and writes nothing.

    `inputs` are the blobs that the changed setup names, such as a model, if they are not stored yet.
    """
    state = State(cluster)
    stored, inputs = state.get(Setup, name), list(filter(None, inputs))
    setup = msgspec.structs.replace(change(stored and msgspec.structs.replace(stored)))
    described = _describe_all(state, name, stored)
    setup = _with_nested_targets(setup, stored, [schema for _, schema in described])
    records, notes = _check(state, setup, stored, described)
    for each in setup.of_every_target():
        if each.owner_inputs:  # what doesn't go together fails here, and not in the workers
            IndexedCollection(cluster, each, inputs).extractor()
    setup, unsaved = with_profile(cluster, setup)
    unsaved += inputs
    if stored and stored.inputs()["options"] != setup.inputs()["options"]:
        setup = with_earlier_options(setup, stored)
        unsaved.append(stored.options_bytes())
    for followed in records:
        followed.digest = followed.swept_digest = setup.digest()
    known = state.get_many(Followed, [followed.identity for followed in records]) if stored else []
    if not any(followed and followed.swept_digest != setup.digest() for followed in known):
        return Plan(setup, stored, change, records, notes, unsaved)
    tagged = count(cluster, setup.name, setup.is_tagged)
    shares = [
        _share_rewritten(cluster, each, setup.is_tagged, unsaved)
        for each in setup.of_every_target()
        if tagged and not each.nested
    ]
    is_nested_changed = stored and _nested_digests(setup) - _nested_digests(stored)
    rewrites = tagged if is_nested_changed else round(tagged * max(shares, default=0))
    return Plan(setup, stored, change, records, notes, unsaved, tagged, rewrites)


def with_earlier_options(setup: Setup, stored: Setup) -> Setup:
    """Returns the changed setup with a note of the options that it replaces, if it has others."""
    if (former := stored.inputs()["options"]) == setup.inputs()["options"]:
        return setup
    earlier = tuple(dict.fromkeys((former, *stored.earlier_options)))
    return msgspec.structs.replace(setup, earlier_options=earlier[:_EARLIER_OPTIONS_KEPT])


def _share_rewritten(
    cluster: Cluster, setup: Setup, query: dict[str, Any], unsaved: Sequence[bytes]
) -> float:
    tagger, paths = DocumentTagger(cluster, setup, unsaved), [*setup.source_fields, setup.target]
    sources = list(sample_sources(cluster, setup, paths, _SAMPLED_FOR_ESTIMATE, query))
    checked = (tagger.pending(source, value_at(source, setup.target), automatic=True) for source in sources)
    batch = list(filter(None, checked))
    stored = State(cluster).get(Setup, setup.name) if setup.decisions else None
    if stored and stored.source_fields == setup.source_fields:  # those with decisions only look out of date
        batch = [pending for pending in batch if pending.stored is not None]
    with borrowed_extraction() as extraction:
        outcomes = extraction.make_tags(tagger.collection, batch)
    return sum(outcome is not None for outcome in outcomes) / max(1, len(sources))


def carry_out(cluster: Cluster, planned: Plan) -> SetupReport:
    """Stores a planned setup. If another change came first, this one is planned again on top of that.

    Changes to documents are followed from now on. Those that are already there wait for a backfill.
    """
    state, name = State(cluster), planned.setup.name
    state.create()
    for _ in range(_MOST_PLANS):
        if report := _carry_out_unless_changed(state, planned):
            return report
        if not state.get(Setup, name):
            raise SwkeysError(f"{name} was removed meanwhile. To set it up anew, run swkeys setup.")
        planned = plan(cluster, name, planned.change, planned.unsaved)
    raise Unavailable(f"Others keep changing the setup {name}, so nothing was changed. Try again shortly.")


def _carry_out_unless_changed(state: State, planned: Plan) -> SetupReport | None:
    cluster, setup = state.cluster, planned.setup
    names = [*resolve(cluster, setup.name)] if setup.tag_first_only else [f.name for f in planned.records]
    complete_mappings(cluster, {name: describe(cluster, name)[1] for name in names}, setup)
    # The records come first, or a worker would take these indices for newcomers and backfill them unasked.
    records = _store(state, planned.records, is_repeat=state.get(Setup, setup.name) is not None)
    if not change_setup(
        state, setup.name, lambda now: setup if now == planned.stored else None, planned.unsaved
    ):
        return None
    for followed in state.find(Followed) if setup.tag_first_only else ():
        if followed.setup == setup.name:
            unfollow(state, followed.identity)
    bring_up_to_date(state, setup, indices_of(cluster, setup))
    if planned.stored and planned.stored.parent_field not in (None, setup.parent_field):
        for followed in records:
            drop_parents(state, followed.identity)
    delete_profile_of_release_0_2(state, planned.stored)
    untagged = count(cluster, setup.name, {"bool": {"must_not": setup.is_tagged}}) if records else 0
    retagging = any(followed.swept_digest != setup.digest() for followed in records)
    return SetupReport(setup, names, untagged, retagging, planned.rewrites, planned.notes)


def set_up(cluster: Cluster, name: str, chosen: Mapping[str, Any], **given: Any) -> SetupReport:
    """Plans and stores the change that `revised` makes with these arguments."""
    change = of_target(given.get("target"), lambda stored: revised(name, stored, chosen, **given))
    return carry_out(cluster, plan(cluster, name, change))


def _examine(
    state: State, setup: Setup, index: Index, schema: Schema, *, several: bool
) -> tuple[Followed, list[Source]]:
    try:
        return examine(state, setup, index, schema)
    except Refusal as refusal:
        leave_out = (
            f" To leave it out, set up '{setup.name},-{index.name}'." if several and "*" in setup.name else ""
        )
        raise Refusal(f"{refusal}{leave_out} Nothing was changed.") from None


def _store(state: State, fresh: list[Followed], *, is_repeat: bool) -> list[Followed]:
    kept, added = [], {}
    for new, old in zip(fresh, state.get_many(Followed, [f.identity for f in fresh]), strict=True):
        if old and is_repeat and old.setup == new.setup and not old.refusal:
            kept.append(old)
            continue
        if old:
            unfollow(state, old.identity)
        added[new.identity] = new
    state.put(added)
    return [*kept, *added.values()]


def _require_no_overlap(cluster: Cluster, name: str, filters: Mapping[str, dict[str, Any]]) -> None:
    """Raises if another setup has any of these documents. Only filtered aliases may share an index."""
    if len(others := setups_sharing(cluster, name)) >= _MOST_TENANTS:
        raise SwkeysError(
            f"{name} shares its index with {_MOST_TENANTS} setups, which is the limit. Set up the whole "
            "index in their place, which passes no word between documents unless you train a model on it."
        )
    for other in others:
        if not {name, other.name} <= filters.keys():
            shared = min(resolve(cluster, name).keys() & resolve(cluster, other.name).keys())
            raise SwkeysError(
                f"{shared} is already set up as {other.name}. Run setup under that name to change "
                f"its settings, or first run: swkeys remove '{other.name}'"
            )
        if not State(cluster).get(Setup, name) and (both := count(cluster, name, filters[other.name])):
            raise SwkeysError(
                f"{both:,} documents of {name} are also in {other.name}, which is set up. A document can "
                "have only one setup, so give the aliases filters that don't overlap."
            )


def check_fields(setup: Setup, schemas: Sequence[Schema], samples: Sequence[Source]) -> list[str]:
    """Raises for what must be a mistake, and returns notes on what may be one."""
    mapped = {path: field.get("type", "object") for s in schemas for path, field in s.fields().items()}
    unseen, notes = [], []
    for path in setup.fields:
        sampled = any(any(texts_at(source.leading_to([path]), path)) for source in samples)
        if path in mapped and mapped[path] not in _HOLD_STRINGS and not sampled:
            raise SwkeysError(f"{path} is of type {mapped[path]}, not text. {_text_fields(path, mapped)}")
        if path not in mapped and not sampled:
            unseen.append(f"There is no field {path}. {_text_fields(path, mapped)}")
    if samples and len(unseen) == len(setup.fields):
        raise SwkeysError(unseen[0])
    if any(not leads_to(setup.target, path) for path in mapped):
        notes += unseen
    if samples and setup.tags_field and setup.tags_field not in mapped:
        notes.append(f"There is no field {setup.tags_field} yet. {_text_fields(setup.tags_field, mapped)}")
    notes += _check_parent_field(setup, schemas, mapped)
    if samples and not any(schema.analysed(path) for schema in schemas for path in setup.fields):
        notes.append(
            "No text field is indexed as text outside a nested object, so idf comes from each batch."
        )
    return notes


def _check_parent_field(setup: Setup, schemas: Sequence[Schema], mapped: Mapping[str, str]) -> list[str]:
    if not (path := setup.parent_field):
        return []
    if any(leads_to(each.target, path) for each in setup.of_every_target()) or {"*", ","} & {*path}:
        raise SwkeysError(f"--parent-field is {path}. Name one field of your own, outside the target.")
    if any(path in schema.fields() and not exact_form(schema, path) for schema in schemas):
        raise SwkeysError(
            f"{path} can't name a parent: it must be an indexed keyword or whole number with doc values, or "
            "have such a multi-field, and be outside any nested object. Give another --parent-field."
        )
    if path not in mapped:
        return [f"There is no field {path} yet, so no chunk has a parent. {_text_fields(path, mapped)}"]
    return ["Chunks that are only tagged first get no tags from their parents."] * setup.tag_first_only


def _text_fields(path: str, mapped: Mapping[str, str]) -> str:
    texts = [name for name, kind in mapped.items() if kind in _HOLD_STRINGS]
    closest = difflib.get_close_matches(path, texts, n=5, cutoff=0)
    return f"The nearest text fields are {', '.join(closest)}." if closest else "It has no text field yet."
