"""The setup under review, and the writing of its documents."""

import copy
import logging
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, Self

from swkeys.cluster.connection import Cluster, ClusterError
from swkeys.cluster.connection.errors import reasons_in
from swkeys.cluster.decisions import Address
from swkeys.cluster.reading.queries import all_of, search
from swkeys.cluster.setups import Setup, change_target, indices_of, load_setup
from swkeys.cluster.state import State
from swkeys.errors import SwkeysError
from swkeys.ingest.decisions import with_decisions
from swkeys.ingest.decisions.upkeep import write_with
from swkeys.ingest.following.adoption import bring_up_to_date
from swkeys.ingest.following.followed import Followed
from swkeys.ingest.setup import with_earlier_options
from swkeys.ingest.tagging.batch import BatchTagger
from swkeys.ingest.tagging.documents import DocumentTagger
from swkeys.ingest.tagging.matching import tag_matching

log = logging.getLogger(__name__)


class ReviewedIndex:
    """Reads and changes a setup's first tag field, and its documents. Threads may share it."""

    def __init__(self, cluster: Cluster, name: str) -> None:
        self.cluster, self.name, self.state = cluster, name, State(cluster)
        # The lists and what is learned belong to the whole setup, so a part of it must not pass for all.
        if (setup := load_setup(cluster, name)).name != name:
            raise SwkeysError(f"{name} is set up as a part of {setup.name}. Give that name in its place.")
        self.target, self._tagger = setup.target, BatchTagger(self.state, setup)
        self._writing, self._counting = threading.Lock(), threading.Lock()
        self._background = ThreadPoolExecutor(1, "swkeys-review")
        self.writes_waiting = 0
        """How many changes are still being written to their documents."""
        self.problem: str | None = None
        """Why the last of those failed, if it did."""

    def of_target(self, target: str) -> Self:
        """Returns the same for any of its tag fields. Their writes take turns."""
        if nested := load_setup(self.cluster, self.name, target).nested:
            raise SwkeysError(f"{target} tags the parts of {nested}. Only whole documents can be reviewed.")
        other = copy.copy(self)
        other.target, other.writes_waiting, other.problem = target, 0, None
        return other

    def setup(self, *, to_write: bool = False) -> Setup:
        """Returns the tag field's setup as it is now. With `to_write`, it is ready to have decisions."""
        setup = load_setup(self.cluster, self.name, self.target)
        return with_decisions(self.cluster, setup) if to_write else setup

    def tagger(self) -> DocumentTagger:
        """Returns the tagger of the field under review."""
        first = self._writer().documents
        return next((each for each in first.further if each.setup.target == self.target), first)

    def _writer(self) -> BatchTagger:
        if (tagger := self._tagger).setup != (setup := load_setup(self.cluster, self.name)):
            earlier, tagger = tagger, BatchTagger(self.state, setup)
            tagger.documents.keep_counts_of(earlier.documents)
            self._tagger = tagger
        return tagger

    def followed(self, setup: Setup) -> list[Followed]:
        found = self.state.get_many(Followed, [index.identity for index in indices_of(self.cluster, setup)])
        return [followed for followed in found if followed and not followed.refusal]

    def search(self, body: Mapping[str, Any]) -> Any:
        return search(self.cluster, self.name, body, ignore_unavailable=True)

    def count(self, *queries: Mapping[str, Any]) -> int:
        body = {"size": 0, "track_total_hits": True, "query": all_of(*queries)}
        return int(self.search(body)["hits"]["total"]["value"])

    def with_each_tag(self, setup: Setup, tags: Sequence[str], body: Mapping[str, Any]) -> dict[str, Any]:
        """Returns the hits of a search for each tag. That is quicker than an aggregation, and exact."""
        if not tags:
            return {}
        asked = (
            {"query": all_of({"term": {setup.terms_field: tag}}), "track_total_hits": True, **body}
            for tag in tags
        )
        lines = [line for each in asked for line in ({"ignore_unavailable": True}, each)]
        replies = self.cluster.client.msearch(index=self.name, body=lines)["responses"]
        for failed in (reply for reply in replies if "error" in reply):
            raise ClusterError(
                f"Can't count the tags of {self.name}: {reasons_in(failed['error'])}", failed["status"]
            )
        return {tag: reply["hits"] for tag, reply in zip(tags, replies, strict=True)}

    def counts(self, setup: Setup, tags: Sequence[str]) -> dict[str, int]:
        return {
            tag: hits["total"]["value"] for tag, hits in self.with_each_tag(setup, tags, {"size": 0}).items()
        }

    def change(self, change: Callable[[Setup], Setup], unsaved: Sequence[bytes] = ()) -> None:
        """Stores a change of the lists or the corrections, and has workers begin to retag."""
        setup = self.setup(to_write=True)
        whole = change_target(self.state, setup, lambda old: with_earlier_options(change(old), old), unsaved)
        bring_up_to_date(self.state, whole, indices_of(self.cluster, whole))

    def write(self, addresses: Sequence[Address]) -> None:
        """Has these documents show their decisions."""
        with self._writing:
            write_with(self._writer(), addresses)

    def write_soon(self, addresses: Sequence[Address]) -> None:
        self._soon(lambda: write_with(self._writer(), addresses))

    def retag_soon(self, query: dict[str, Any]) -> None:
        """Retags the documents that a change is known to touch, ahead of the workers' slow pass over all."""
        self._soon(partial(self._retag, query))

    def _retag(self, query: dict[str, Any]) -> None:
        for followed in self.followed(self.setup()):
            tag_matching(self._writer(), followed, query, force=False, goes_on=self._is_open)

    def _is_open(self) -> bool:
        return threading.main_thread().is_alive()

    def _soon(self, write: Callable[[], object]) -> None:
        def run() -> None:
            try:
                write()
                self.problem = None
            except SwkeysError as error:
                self.problem = (
                    f"The change is saved, and workers will write it. It could not be done now: {error}"
                )
            except Exception:
                log.exception("Writing a change failed; workers will write it")
            finally:
                with self._counting:
                    self.writes_waiting -= 1

        with self._counting:
            self.writes_waiting += 1
        self._background.submit(run)

    def finish(self) -> None:
        """Waits for the changes that are being written."""
        self._background.submit(lambda: None).result()
