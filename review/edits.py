"""Every change is a list of edits to entries, so that any one can be merged with others and undone alone."""

import secrets
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace as replace_options
from typing import Any

from msgspec.structs import replace

from swkeys.cluster.decisions import PERSON, Decision
from swkeys.cluster.decisions.records import Edit, Event, group_of
from swkeys.cluster.setups import Setup
from swkeys.ingest.lists import LISTS
from swkeys.keywords.core.options import Options
from swkeys.keywords.core.types import Keyword
from swkeys.review.index import ReviewedIndex

Value = str | float | None
Entries = Mapping[tuple[str, str], Value]
"""Values by part and entry. In what is wanted, None takes the entry out."""
Wish = Callable[[Entries], Entries]
"""Gives the entries to change, from those that there are. It runs again if someone else wrote first."""

TAG, ROOM, CORRECTIONS = "tag", ("room", ""), ("corrections", "")
ADDED, REMOVED, LISTED = "added", "removed", "listed"
_EARLIER_CORRECTIONS_KEPT = 10


def _edited(entries: Entries, wish: Wish) -> tuple[Entries, tuple[Edit, ...]]:
    wanted = wish(entries)
    edits = (Edit(*key, entries.get(key), value) for key, value in wanted.items())
    after = {key: value for key, value in {**entries, **wanted}.items() if value is not None}
    return after, tuple(edit for edit in edits if edit.before != edit.after)


def undoing(edits: Sequence[Edit]) -> Wish:
    """Returns the wish that takes back those of the edits which nothing has changed since."""
    return lambda entries: {(p, e): before for p, e, before, after in edits if entries.get((p, e)) == after}


def entries_of_decision(decision: Decision) -> Entries:
    """Returns a decision's entries. An accepted tag's value is its weight."""
    states: Iterable[tuple[str, Value]] = (
        *((tag, ADDED) for tag in decision.added),
        *decision.kept,
        *((tag, REMOVED) for tag in decision.removed),
    )
    return {(TAG, tag): state for tag, state in states} | (
        {} if decision.room is None else {ROOM: decision.room}
    )


def edit_decisions(
    index: ReviewedIndex, wishes: Sequence[tuple[Decision, Wish]], name: str | None, *, refresh: bool = True
) -> dict[str, tuple[Edit, ...]]:
    """Changes each decision, or stores it first if it is new. Returns the edits by the decision's key.

    With no `name`, each keeps the name that it has.
    """
    made: dict[str, tuple[Edit, ...]] = {}

    def change(known: Decision, wish: Wish) -> Callable[[Decision | None], Decision | None]:
        def changed(stored: Decision | None) -> Decision | None:
            entries, made[known.key] = _edited(entries_of_decision(stored or known), wish)
            if not made[known.key]:
                return None
            tags = {tag: state for (part, tag), state in entries.items() if part == TAG}
            return replace(
                stored or known,
                name=(stored or known).name if name is None else name,
                at=time.time(),
                added=tuple(tag for tag, state in tags.items() if state == ADDED),
                kept=tuple(
                    Keyword(tag, state) for tag, state in tags.items() if isinstance(state, int | float)
                ),
                removed=tuple(tag for tag, state in tags.items() if state == REMOVED),
                room=int(entries[ROOM] or 0) if ROOM in entries else None,
            )

        return changed

    index.state.update_many(
        Decision, {known.key: change(known, wish) for known, wish in wishes}, refresh=refresh
    )
    return {key: edits for key, edits in made.items() if edits}


def entries_of_setup(setup: Setup) -> Entries:
    entries: dict[tuple[str, str], Value] = {}
    for name, field in LISTS.items():
        listed = getattr(setup.options, field)
        values = listed if isinstance(listed, Mapping) else dict.fromkeys(listed, LISTED)
        entries |= {(name, entry): value for entry, value in values.items()}
    return entries | ({CORRECTIONS: key} if (key := setup.owner_inputs.get("corrections")) else {})


def edit_setup(index: ReviewedIndex, wish: Wish, unsaved: Sequence[bytes] = ()) -> tuple[Edit, ...]:
    """Changes the lists or the corrections, and returns the edits."""
    edits: tuple[Edit, ...] = ()

    def changed(setup: Setup) -> Setup:
        nonlocal edits
        entries, edits = _edited(entries_of_setup(setup), wish)
        if any(edit.part in LISTS for edit in edits):
            setup = replace(setup, extraction=_with_lists(setup.options, entries).to_dict())
        return _with_corrections(setup, str(entries.get(CORRECTIONS, "")))

    index.change(changed, unsaved)
    return edits


def _with_lists(options: Options, entries: Entries) -> Options:
    lists: dict[str, Any] = {field: {} for field in LISTS.values()}
    for (part, entry), value in entries.items():
        if part in LISTS:
            lists[LISTS[part]][entry] = value
    return replace_options(options, **lists)


def _with_corrections(setup: Setup, key: str) -> Setup:
    if key == (former := setup.owner_inputs.get("corrections", "")):
        return setup
    inputs = {name: key for name, key in (setup.owner_inputs | {"corrections": key}).items() if key}
    earlier = tuple(dict.fromkeys(filter(None, (former, *setup.earlier_corrections))))
    return replace(
        setup,
        owner_inputs=inputs,
        former_inputs=setup.owner_inputs,
        earlier_corrections=earlier[:_EARLIER_CORRECTIONS_KEPT],
    )


def new_event(setup: Setup, name: str, **details: Any) -> Event:
    return Event(
        key=secrets.token_hex(8), identity=group_of(setup, PERSON), name=name, at=time.time(), **details
    )


def record(index: ReviewedIndex, name: str, edits: Sequence[Edit], **details: Any) -> str | None:
    """Adds an event to the history and returns its key, unless there are no edits."""
    if not edits:
        return None
    event = new_event(index.setup(to_write=True), name, edits=tuple(edits), **details)
    index.state.put({event.key: event})
    return event.key
