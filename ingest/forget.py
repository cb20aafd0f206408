"""Purges from the state index what deleted documents left there."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from swkeys.cluster import blobs
from swkeys.cluster.connection import Cluster
from swkeys.cluster.decisions import Decision
from swkeys.cluster.failures import purge_failures
from swkeys.cluster.inputs import parse_input
from swkeys.cluster.reading import feed
from swkeys.cluster.reading.checkpoints import visible_checkpoints
from swkeys.cluster.reading.indices import Index, describe
from swkeys.cluster.setups import Setup, change_setup, indices_of, load_setup, options_from, used_blobs
from swkeys.cluster.state import State
from swkeys.cluster.tags import document_of
from swkeys.cluster.writing.source import decoded
from swkeys.ingest.answers import purge_answers
from swkeys.ingest.decisions import purge_decisions
from swkeys.ingest.following.adoption import bring_up_to_date
from swkeys.ingest.following.followed import Followed
from swkeys.ingest.lists import LISTS, entries_of
from swkeys.ingest.parents.upkeep import check_parents
from swkeys.ingest.profiles import renew_profile
from swkeys.ingest.tagging.batch import BatchTagger
from swkeys.keywords.core.types import Document


@dataclass
class ForgetReport:
    setup: str
    failures: int = 0
    decisions: int = 0
    blobs: int = 0
    dropped_former_model: bool = False
    needs_training: bool = False
    """Whether the model in use learned from documents that the indices don't have."""
    missing_from_model: int = 0
    """How many such documents there are."""
    corrections_need_learning: bool = False
    """Whether the corrections in use learned from a document that is gone."""


def forget(cluster: Cluster, name: str, show: Callable[[int], object] = lambda read: None) -> ForgetReport:
    """Returns what was purged. The model in use stays, since only the owner can replace it."""
    state, setup = State(cluster), load_setup(cluster, name)
    indices, report = indices_of(cluster, setup), ForgetReport(setup.name)
    for index in indices:  # so that searches see every delete
        visible_checkpoints(cluster, index)
    # A renewal that came first may have drawn its sample before the deletes.
    while not (renewed := renew_profile(state, setup, force=True)):
        setup = load_setup(cluster, setup.name)
    missing = dict[str, int]()
    for each in renewed.of_every_target():
        models = [(inputs or {}).get("model", "") for inputs in (each.owner_inputs, each.former_inputs)]
        missing |= _count_missing_examples(state, each, set(filter(None, models)), show)
        report.missing_from_model += missing.get(models[0], 0)
    report.needs_training = report.missing_from_model > 0
    outdated = {key for key in renewed.earlier_options if _has_removed_entries(state, renewed, key)}

    report.decisions = purge_decisions(cluster, renewed) + purge_answers(cluster, renewed)
    every = renewed.of_every_target()
    in_use = {each.owner_inputs.get("corrections", "") for each in every}
    kept = in_use.union(*(each.earlier_corrections for each in every))
    stale = {key for key in kept if key and _has_lost_sources(state, key)}
    report.corrections_need_learning = bool(in_use & stale)

    def has_outdated_model(each: Setup) -> bool:
        return missing.get((each.former_inputs or {}).get("model", ""), 0) > 0

    def without_stale_inputs(each: Setup) -> Setup:
        is_stale = has_outdated_model(each) or (each.former_inputs or {}).get("corrections") in stale
        return replace(
            each,
            former_inputs=None if is_stale else each.former_inputs,
            earlier_corrections=tuple(key for key in each.earlier_corrections if key not in stale),
        )

    def without_history(latest: Setup | None) -> Setup | None:
        if not latest:
            return None
        report.dropped_former_model = any(map(has_outdated_model, latest.of_every_target()))
        return replace(
            without_stale_inputs(latest),
            further=tuple(map(without_stale_inputs, latest.further)),
            earlier_options=tuple(key for key in latest.earlier_options if key not in outdated),
        )

    if stored := change_setup(state, setup.name, without_history):
        bring_up_to_date(state, stored, indices)
        _purge_parents(state, stored, indices)
    report.failures = sum(purge_failures(state, index) for index in indices)
    report.blobs = blobs.delete_unused(state, used_blobs(cluster), at_once=True)
    return report


def _purge_parents(state: State, setup: Setup, indices: list[Index]) -> None:
    """Takes the words of deleted chunks out of their parents' records, and off the other chunks."""
    if setup.parent_field:
        for followed in state.get_many(Followed, [index.identity for index in indices]):
            if followed and not followed.refusal:
                check_parents(BatchTagger(state, setup), followed, whole=True)


def _has_lost_sources(state: State, key: str) -> bool:
    """Returns whether these corrections learned from a decision that went with its document."""
    return not all(state.get_many(Decision, parse_input("corrections", blobs.load(state, key)).sources))


def _has_removed_entries(state: State, setup: Setup, key: str) -> bool:
    """Returns whether these former options list something, such as a blocked name, that was taken out."""
    former = options_from(blobs.load(state, key))
    return any({*entries_of(former, name)} - {*entries_of(setup.options, name)} for name in LISTS)


def _count_missing_examples(
    state: State, setup: Setup, keys: set[str], show: Callable[[int], object]
) -> dict[str, int]:
    """Returns how many of the texts that each model learned from are in no document, by the model's key."""
    if not keys:
        return {}
    from swkeys.keywords.taggers.learned.model import example_key  # it loads numba

    learned = {key: set(parse_input("model", blobs.load(state, key)).documents.tolist()) for key in keys}
    missing = set[int]().union(*learned.values())
    for read, document in enumerate(_documents(state.cluster, setup), 1):
        missing.discard(example_key(document))
        show(read)
        if not missing:
            break
    return {key: len(examples & missing) for key, examples in learned.items()}


def _documents(cluster: Cluster, setup: Setup) -> Iterator[Document]:
    for listed in indices_of(cluster, setup):
        index, schema = describe(cluster, listed.name)
        starts = [-1] * index.shards
        # A document that is written meanwhile moves past the end of the first round.
        for _ in range(2):
            ends = visible_checkpoints(cluster, index)
            for shard, span in enumerate(zip(starts, ends, strict=True)):
                for hits in feed.read_all(cluster, index, shard, span, schema.filter_of(setup.name)):
                    yield from (document_of(decoded(bytes(hit.source)), setup) for hit in hits if hit.source)
            starts = ends
