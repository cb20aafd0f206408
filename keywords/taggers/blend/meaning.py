"""These signals come from the English word vectors and the list of subjects."""

from dataclasses import replace

import numpy as np

from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.kernels.compiled import kernel
from swkeys.keywords.taggers.blend.signals import SignalTable
from swkeys.keywords.taggers.subjects.evidence import SubjectEvidence, subject_evidence
from swkeys.keywords.terms.profile.profile import Profile


def with_meaning_signals(table: SignalTable, profile: Profile) -> SignalTable:
    listed = table.shortlist
    evidence = subject_evidence(listed.found, listed.place_of_term >= 0, profile)
    _add(table.signals, listed.bounds, listed.places, evidence)
    return replace(table, evidence=evidence)


@kernel
def _add(signals: Array, bounds: Array, places: Array, evidence: SubjectEvidence) -> None:
    for document in range(len(bounds) - 1):
        nearest = np.float32(0)
        for index in range(bounds[document], bounds[document + 1]):
            row, term, subject = signals[index], places[index], evidence.named[places[index]]
            row.likeness, row.vector_weight = evidence.likeness[term], evidence.word_weights[term]
            row.collection_likeness = evidence.collection_likeness[term]
            row.listed, nearest = subject >= 0, max(nearest, row.likeness)
            if evidence.support[term] >= 0:
                row.listed, row.support = 2, evidence.support[term]
        for index in range(bounds[document], bounds[document + 1]):
            signals[index].likeness_gap = nearest - signals[index].likeness
