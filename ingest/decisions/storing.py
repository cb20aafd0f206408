"""Stores a teacher's decisions, and gives a setup its place for decisions or clears it."""

import secrets
from collections.abc import Sequence

from msgspec.structs import replace

from swkeys.cluster.connection import Cluster
from swkeys.cluster.decisions import TEACHER, Decision, Located
from swkeys.cluster.decisions.matching import identities_of
from swkeys.cluster.decisions.records import (
    Decider,
    Event,
    ImportedEvent,
    Round,
    SpotCheck,
    group_of,
    in_groups,
)
from swkeys.cluster.setups import Setup, change_target, list_setups, load_setup
from swkeys.cluster.state import State
from swkeys.keywords.core.types import Keyword

_STORED_AT_ONCE = 1000


def with_decisions(cluster: Cluster, setup: Setup) -> Setup:
    """Returns the stored setup, marked as one whose documents may have decisions."""
    return setup if setup.decisions else _with_token(State(cluster), setup, secrets.token_hex(8))


def _with_token(state: State, setup: Setup, token: str) -> Setup:
    def marked(latest: Setup) -> Setup | None:
        return replace(latest, decisions=token) if latest.decisions == setup.decisions else None

    change_target(state, setup, marked)
    return load_setup(state.cluster, setup.name, setup.target)


def store_taught(
    cluster: Cluster,
    setup: Setup,
    taught: Sequence[tuple[Located, Sequence[Keyword]]],
    *,
    name: str = "",
    room: int | None = None,
) -> Setup:
    """Stores a language model's tags for these documents, and returns the setup as it now is.

    They replace any earlier ones. At most `room` of the tagger's own tags follow them. Call `write_decided`
    to have the documents show them now.
    """
    state, setup = State(cluster), with_decisions(cluster, setup)
    members = identities_of(state, setup)
    for start in range(0, len(taught), _STORED_AT_ONCE):
        decisions = {}
        for seen, keywords in taught[start : start + _STORED_AT_ONCE]:
            blank = Decision.blank(setup, TEACHER, seen, members.get(seen.address.index, ""))
            decisions[blank.key] = replace(blank, name=name, kept=tuple(keywords), room=room)
        state.put(decisions)
    return setup


def drop_decisions(cluster: Cluster, setup: Setup, by: Decider | None = None) -> None:
    """Deletes the decisions of one decider or of both. Their documents are not written."""
    for record_type in (Event, ImportedEvent, SpotCheck, Round, Decision) if setup.decisions else ():
        State(cluster).delete_found(record_type, in_groups(setup, by))


def with_own_decisions(cluster: Cluster, setup: Setup) -> Setup:
    """Gives a setup copies of the decisions that it shares with the setup that it was made from."""
    state, others = State(cluster), [other for other in list_setups(cluster) if other.name != setup.name]
    taken = {each.decisions for other in others for each in other.of_every_target() if each.decisions}
    if not (sharing := [each for each in setup.of_every_target() if each.decisions in taken]):
        return setup
    for each in sharing:
        token = secrets.token_hex(8)
        for page in state.pages(Decision, in_groups(each)):
            groups = (group_of(replace(each, decisions=token), decision.by) for decision in page)
            copies = [
                replace(d, key=f"{token}{d.key}", identity=g) for d, g in zip(page, groups, strict=True)
            ]
            state.put({copy.key: copy for copy in copies})
        _with_token(state, each, token)
    return load_setup(cluster, setup.name)
