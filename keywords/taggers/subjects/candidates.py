"""This proposes a few broad subjects for each document, with the signals that they are ranked by."""

import functools
from typing import NamedTuple

import numpy as np

from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.kernels.borrowing import borrowed
from swkeys.keywords.kernels.compiled import kernel
from swkeys.keywords.kernels.tables import keep_best
from swkeys.keywords.taggers.subjects.collection import collection_of
from swkeys.keywords.taggers.subjects.evidence import SubjectEvidence
from swkeys.keywords.taggers.subjects.likeness import product
from swkeys.keywords.taggers.subjects.listing import shipped_subjects
from swkeys.keywords.taggers.subjects.signals import SUBJECT_SIGNALS
from swkeys.keywords.terms.profile.profile import Profile
from swkeys.keywords.terms.vectors import Vectors, english_vectors
from swkeys.keywords.text.analysis.language import Batch

CANDIDATES = 6
_PER_SUPPORT, _MOST_SUPPORT = 0.12, 1.5  # what support adds to a cosine in choosing the candidates
_MEMBERS_READ = 12
_GRID = 2**11  # as `unit_rows` rounds, so that vectors are exact as integers


class SubjectCandidates(NamedTuple):
    subjects: Array
    """Has a row of `CANDIDATES` for each document."""
    signals: Array
    """Has a record for each of those, row after row."""


def propose_subjects(
    batch: Batch, evidence: SubjectEvidence, profile: Profile, vectors: Vectors
) -> SubjectCandidates:
    """Leaves out the subjects that are on a document's shortlist, which are ranked as its own phrases."""
    documents, kinds = evidence.documents, 1
    if vectors is not english_vectors():  # a cosine is then the mean of the two kinds'
        documents, kinds = np.hstack([documents, vectors.of_leads(batch)]), 2
    subjects, collection = shipped_subjects(), collection_of(profile)
    return SubjectCandidates(
        *_choose(
            _as_integers(documents),
            *_subject_vectors(vectors),
            kinds,
            batch.bounds,
            evidence.mentions,
            evidence.mention_bounds,
            collection.signals,
            collection.favour,
            collection.usual,
            subjects.fields,
            subjects.sum_lengths,
        )
    )


def _as_integers(vectors: Array) -> Array:
    return (vectors * _GRID).astype(np.int16)


@functools.lru_cache(4)
def _subject_vectors(vectors: Vectors) -> tuple[Array, Array]:
    """Returns the vectors of the broad subjects, and those of their names alone."""
    subjects = shipped_subjects()
    whole = subjects.vectors
    if vectors is not english_vectors():
        (starts, members, strengths, _), labels, texts = subjects.narrower, subjects.labels, []
        for subject, own in enumerate(map(slice, starts[:-1], starts[1:])):
            nearest = members[own][np.argsort(-strengths[own], kind="stable")[:_MEMBERS_READ]]
            texts.append(f"{labels[subject]}: {', '.join(labels[each] for each in nearest)}")
        whole = np.hstack([whole, vectors.of_strings(texts)])
    return _as_integers(whole), _as_integers(subjects.label_vectors)


@kernel
def _choose(
    documents: Array,
    vectors: Array,
    label_vectors: Array,
    kinds: int,
    token_bounds: Array,
    mentions: Array,
    bounds: Array,
    shared_signals: Array,
    favour: Array,
    usual: Array,
    fields: Array,
    sum_lengths: Array,
) -> tuple[Array, Array]:
    documents, vectors, label_vectors = borrowed(documents), borrowed(vectors), borrowed(label_vectors)
    chosen = np.zeros((len(documents), CANDIDATES), np.int64)
    signals = np.zeros(CANDIDATES * len(documents), SUBJECT_SIGNALS)
    best, kept = np.zeros(CANDIDATES + 1, np.int64), np.empty(CANDIDATES + 1, np.float32)
    places, cosines = np.full(len(favour), -1), np.empty(len(favour), np.float32)
    unit = np.float32(1 / (kinds * _GRID**2))
    for document in range(len(documents)):
        own, first, size = documents[document], bounds[document], 0
        nearest = most_support = np.float32(0)
        for place in range(first, bounds[document + 1]):
            subject, support = mentions[place].subject, mentions[place].support
            places[subject], cosines[subject] = place, unit * product(vectors[subject], own)
            nearest, most_support = max(nearest, cosines[subject]), max(most_support, support)
            if not mentions[place].is_shortlisted:
                lift = np.float32(_PER_SUPPORT * min(support, _MOST_SUPPORT)) + favour[subject]
                size = keep_best(best, kept, size, CANDIDATES, subject, cosines[subject] + lift)
        for subject in usual:
            if places[subject] < first:
                cosines[subject] = cosine = unit * product(vectors[subject], own)
                nearest = max(nearest, cosine)
                if size < CANDIDATES or cosine + favour[subject] > kept[CANDIDATES - 1]:
                    size = keep_best(best, kept, size, CANDIDATES, subject, cosine + favour[subject])
        for rank in range(size):
            chosen[document, rank] = subject = best[rank]
            signals[CANDIDATES * document + rank] = shared_signals[subject]
            row = signals[CANDIDATES * document + rank]
            row.rank, row.text_length = rank, token_bounds[document + 1] - token_bounds[document]
            row.cosine, row.cosine_gap = cosines[subject], nearest - cosines[subject]
            row.field_cosine = unit * product(vectors[fields[subject]], own)
            row.label_cosine = product(label_vectors[subject], own) / _GRID**2
            # A subject's vector is the sum of these two, at length 1.
            row.member_cosine = row.cosine * sum_lengths[subject] - row.label_cosine
            if places[subject] >= first:
                said = mentions[places[subject]]
                row.support, row.strongest, row.supporters = said.support, said.strongest, said.supporters
                row.frequency, row.in_title = said.frequency, said.in_title
            row.support_gap = most_support - row.support
    return chosen, signals
