"""This reads the shipped list of subjects, which is a tree of headings with narrower subjects under each."""

import functools
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from swkeys.keywords.core.options import Options
from swkeys.keywords.core.version import DATA
from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.kernels.sparse import Sparse
from swkeys.keywords.kernels.tables import hash_slots, places_of
from swkeys.keywords.terms.vectors import english_vectors, unit_rows
from swkeys.keywords.terms.vectors.static import analyse_strings
from swkeys.keywords.text.analysis.language import Batch

_PER_LEVEL = 0.5  # how much a subject says of each further heading above it


class SubjectList:
    """Subjects are numbered as in `labels`. The first `broad` of them are those that may be inferred.

    These are the headings that are not sensitive. Vectors can't tell a narrow subject from its siblings, so
    the others only count where a text names them.
    """

    def __init__(self, lines: Iterable[str]) -> None:
        """Reads lines that are each a subject, or `# heading > narrower heading`.

        A `!` marks a subject as sensitive.
        """
        above, headings, self.sensitive = _read_tree(lines)
        inferable = headings - self.sensitive
        self.labels = [*sorted(inferable), *sorted(above.keys() - inferable)]
        self.broad = len(inferable)
        number = {label: place for place, label in enumerate(self.labels)}
        links = [
            (number[label], number[heading], strength)
            for label in self.labels
            for heading, strength in above[label].items()
            if heading in inferable
        ]
        rows, columns, values = map(np.array, zip(*links, strict=True))
        self.broader = Sparse.of(rows, columns, values, len(number), self.broad)
        """Has a row for each subject, with the broad ones above it."""
        self.narrower = self.broader.transposed()
        self.fields = np.array(
            [
                number.get(min(above[label], key=above[label].__getitem__, default=label), place)
                for place, label in enumerate(self.labels[: self.broad])
            ]
        )
        """Has the furthest heading above each broad subject, or else itself."""
        batch = analyse_strings(self.labels)
        self.keys, self.lengths = _term_keys(batch), np.diff(batch.bounds)
        self.slots = hash_slots(self.keys)
        vectors, (starts, members, strengths, _) = english_vectors().of_documents(batch), self.narrower
        spans = map(slice, starts[:-1], starts[1:])
        of_members = unit_rows(np.array([strengths[span] @ vectors[members[span]] for span in spans]))
        self.label_vectors = vectors[: self.broad].copy()
        self.sum_lengths = np.linalg.norm(self.label_vectors + of_members, axis=1)
        self.vectors = unit_rows(self.label_vectors + of_members)
        """Stand for a broad subject together with all that is under it."""

    def named_by(self, terms: Array) -> Array:
        """Returns the subject that each term is, or -1."""
        return places_of(self.slots, self.keys, terms["key"].copy())

    def broad_labels(self, options: Options) -> list[str]:
        """Returns the broad subjects as the owner's lists have them, in any number; "" if ruled out."""
        has_lists = options.protected or options.synonyms or options.blocked_phrases or options.stop_words
        if not has_lists and options.phrase_length >= self.lengths[: self.broad].max():
            return self.labels[: self.broad]
        own = dict(zip(options.protected, options.protected, strict=True)) | dict(options.synonyms)
        own |= dict.fromkeys(options.blocked_phrases, "")
        renamed = dict(zip(_term_keys(analyse_strings([*own])).tolist(), own.values(), strict=True))
        stop_keys = _term_keys(analyse_strings(options.stop_words))
        batch = analyse_strings(self.labels[: self.broad])
        is_stop = np.isin(batch.words["key"][batch.tokens["word"]], stop_keys)
        is_barred = np.add.reduceat(is_stop, batch.bounds[:-1]) | (
            np.diff(batch.bounds) > options.phrase_length
        )
        return [
            "" if barred else renamed.get(key, label)
            for label, key, barred in zip(self.labels, self.keys.tolist(), is_barred, strict=False)
        ]


def _read_tree(lines: Iterable[str]) -> tuple[dict[str, dict[str, float]], set[str], set[str]]:
    """Returns the headings above each subject, all the headings, and the sensitive subjects."""
    above: dict[str, dict[str, float]] = defaultdict(dict)
    headings, sensitive, path, is_sensitive = set[str](), set[str](), dict[str, float](), False
    for line in filter(None, lines):
        if line.startswith("# "):
            path, is_sensitive = {}, False
            for step in line[2:].split(" > "):
                headings.add(name := step.removeprefix("!"))
                if is_sensitive := is_sensitive or name != step:
                    sensitive.add(name)
                _link(above[name], path)
                path = {name: 1.0} | {heading: _PER_LEVEL * strength for heading, strength in path.items()}
        else:
            _link(above[name := line.removeprefix("!")], path)
            if is_sensitive or name != line:
                sensitive.add(name)
    return above, headings, sensitive


def _link(own: dict[str, float], path: dict[str, float]) -> None:
    for heading, strength in path.items():
        if strength > own.get(heading, 0):
            own[heading] = strength


def _term_keys(batch: Batch) -> Array:
    """Returns the key that each text has as one term."""
    keys, lengths = np.zeros(len(batch.bounds) - 1, np.uint64), np.diff(batch.bounds)
    for offset in range(lengths.max(initial=0)):
        longer = np.flatnonzero(lengths > offset)
        words = batch.words[batch.tokens["word"][batch.bounds[longer] + offset]]
        keys[longer] = keys[longer] * words["scale"] + words["key"]
    return keys


@functools.cache
def shipped_subjects() -> SubjectList:
    return SubjectList((DATA / "subjects.txt").read_text("utf-8").splitlines())
