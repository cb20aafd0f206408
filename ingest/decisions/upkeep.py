"""Keeps documents and their decisions in step."""

import logging
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial

from msgspec.structs import replace

from swkeys.cluster.connection import Cluster
from swkeys.cluster.decisions import Address, Decision, count_decisions, decisions_for, located
from swkeys.cluster.decisions.matching import identities_of
from swkeys.cluster.decisions.records import PERSON, Round, delete_decisions, group_of, in_groups
from swkeys.cluster.reading.checkpoints import all_visible_checkpoints, count_changes, positions
from swkeys.cluster.reading.feed import latest_seq_nos
from swkeys.cluster.reading.indices import resolve
from swkeys.cluster.setups import Setup
from swkeys.cluster.state import State
from swkeys.errors import SwkeysError
from swkeys.ingest.decisions.documents import hits_with_ids
from swkeys.ingest.following.followed import Followed
from swkeys.ingest.tagging.batch import BatchTagger, Tally
from swkeys.ingest.tagging.documents import DocumentTagger
from swkeys.ingest.tagging.matching import tag_matching

log = logging.getLogger(__name__)

_CHECKED_AT_ONCE, _WRITTEN_AT_ONCE = 500, 5000
_SECONDS_BETWEEN_QUIET_ROUNDS = 3600
# An index that is being loaded again, or restored, has its documents back well within this.
_SECONDS_KEPT_WITHOUT_INDEX = 7 * 86400


def write_decided(cluster: Cluster, setup: Setup, addresses: Iterable[Address]) -> Tally:
    """Tags these documents again in this process, if their tags don't show their decisions yet."""
    state = State(cluster)
    return write_with(BatchTagger(state, state.get(Setup, setup.name) or setup), addresses)


def write_with(tagger: BatchTagger, addresses: Iterable[Address]) -> Tally:
    """Does as `write_decided` with a tagger at hand."""
    total, ids = Tally(), defaultdict(list)
    for address in addresses:
        ids[address.index].append(address.id)
    members = identities_of(tagger.state, tagger.setup)
    for followed in tagger.state.get_many(Followed, [members[name] for name in ids if name in members]):
        if followed and not followed.refusal:
            for start in range(0, len(ids[followed.name]), _WRITTEN_AT_ONCE):
                some = {"ids": {"values": ids[followed.name][start : start + _WRITTEN_AT_ONCE]}}
                total.add(tag_matching(tagger, followed, some, force=False))
    return total


def purge_decisions(cluster: Cluster, setup: Setup) -> int:
    """Deletes every decision whose document is gone, with its history, and returns how many there were."""
    state, purged = State(cluster), 0
    for field in _with_decisions(BatchTagger(state, setup)):
        all_visible_checkpoints(cluster, list(resolve(cluster, setup.name).values()))
        purged += sum(
            _check(state, field, page, 0)[0] for page in state.pages(Decision, in_groups(field.setup))
        )
    return purged


def _with_decisions(tagger: BatchTagger) -> list[DocumentTagger]:
    return [field for field in (tagger.documents, *tagger.documents.further) if field.setup.decisions]


def check_some(tagger: BatchTagger) -> None:
    """Takes the next step of the round that workers make, unless nothing has changed since the last.

    Deletes leave nothing in the change feed, so they have to be looked for. The round also writes any
    decision that its document lacks, as after a crash.
    """
    for field in _with_decisions(tagger):
        _check_next(tagger, field)


def _check_next(tagger: BatchTagger, field: DocumentTagger) -> None:
    state, setup, now = tagger.state, field.setup, time.time()
    key = setup.decisions or ""
    last = state.get(Round, key) or Round(identity=group_of(setup, PERSON))
    if not last.after:
        changes = count_changes(
            positions(state.cluster, resolve(state.cluster, setup.name).values()).values()
        )
        changes += count_decisions(state, setup)
        if changes == last.changes and now - last.began < _SECONDS_BETWEEN_QUIET_ROUNDS:
            return
        last = Round(identity=last.identity, changes=changes, began=now)
    rest = {"range": {"document": {"gt": last.after}}}
    page = state.find(Decision, in_groups(setup), rest, limit=_CHECKED_AT_ONCE, sort=["document"])
    if after := page[-1].document if len(page) == _CHECKED_AT_ONCE else "":
        page += state.find(Decision, in_groups(setup), {"term": {"document": after}})
    _, behind, is_settled = _check(state, field, page, _SECONDS_KEPT_WITHOUT_INDEX)
    try:
        write_with(tagger, () if tagger.setup.retag_paused else behind)
    except SwkeysError as error:  # a blocked index must not keep the round from the deletes in others
        log.info("%s waits for some decisions to be written: %s", setup.name, error)
        is_settled = False
    state.put({key: replace(last, after=after, changes=last.changes if is_settled else -1)}, refresh=False)


def _check(
    state: State, field: DocumentTagger, page: Sequence[Decision], patience: float
) -> tuple[int, list[Address], bool]:
    """Deletes the decisions that hold for no document.

    Returns their number, the documents whose tags lack a decision, and whether searches saw every change.
    """
    setup = field.setup
    hits = list(hits_with_ids(state.cluster, setup, {decision.document for decision in page}))
    documents = [located(hit, setup) for hit in hits]
    decided = decisions_for(state, setup, documents, keep_up=True)
    behind = [
        seen.address
        for hit, seen, its in zip(hits, documents, decided, strict=True)
        if any(its) and field.lacks(hit.get("_source", {}), its.choices())
    ]
    holding = {decision.key for its in decided for decision in its if decision}
    names = {identity: name for name, identity in identities_of(state, setup).items()}
    searched = {seen.address: seen.seq_no for seen in documents}
    homes: dict[str | None, list[Decision]] = defaultdict(list)
    for decision in {d.key: d for d in page if d.key not in holding}.values():
        homes[names.get(decision.seen.index_identity)].append(decision)
    homeless, now, is_settled = homes.pop(None, []), time.time(), True
    gone = [decision.key for decision in homeless if now - (decision.missing_since or now) >= patience]
    for name, decisions in homes.items():
        # A search can lag, and an alias's filter can hide a document for a while.
        latest = latest_seq_nos(state.cluster, name or "", [(d.document, d.routing) for d in decisions])
        for decision, seq_no in zip(decisions, latest, strict=True):
            if seq_no is None or seq_no == searched.get(decision.address):
                gone.append(decision.key)
            elif decision.address in searched:
                is_settled = False
    noticed = (decision.key for decision in homeless if not decision.missing_since)
    state.update_many(Decision, dict.fromkeys(noticed, partial(_missing_since, now)), refresh=True)
    delete_decisions(state, gone)
    return len(gone), behind, is_settled


def _missing_since(now: float, decision: Decision | None) -> Decision | None:
    return decision and replace(decision, missing_since=now)
