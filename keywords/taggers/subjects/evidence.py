"""This gathers what English documents say of the listed subjects: which they name, and which lie above."""

from typing import Any, NamedTuple

import numpy as np

from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.kernels.compiled import inner_step, kernel
from swkeys.keywords.taggers.subjects.collection import collection_of
from swkeys.keywords.taggers.subjects.likeness import term_likeness
from swkeys.keywords.taggers.subjects.listing import shipped_subjects
from swkeys.keywords.terms.profile.profile import Profile
from swkeys.keywords.terms.proposing.terms import Terms
from swkeys.keywords.terms.vectors import english_vectors
from swkeys.keywords.text.analysis.records import BODY

_OPENING_USES = 2  # what a use in the title or the first sentence adds

# What a document says of one broad subject.
MENTION = np.dtype(
    [
        ("subject", "i4"),
        ("support", "f4"),  # the summed strengths of the narrower subjects that it names
        ("strongest", "f4"),  # of those
        ("supporters", "f4"),  # how many of them stand directly under it
        ("frequency", "f4"),  # of its own name
        ("in_title", "f4"),
        ("is_shortlisted", "f4"),
    ]
)


class SubjectEvidence(NamedTuple):
    documents: Array
    """Has the vector of each document."""
    named: Array
    """Has the subject that each term is, or -1."""
    likeness: Array
    """Has the cosine with its document of each term that is a subject or on the shortlist."""
    collection_likeness: Array
    """Has that with the whole collection."""
    word_weights: Array
    strengths: Array
    """Has how strongly each term speaks for the subjects above it. A word in another sense does little."""
    support: Array
    """Has the support of each term that is a broad subject, and -1 for the others."""
    mentions: Array
    mention_bounds: Array


def subject_evidence(found: Terms, is_shortlisted: Array, profile: Profile) -> SubjectEvidence:
    subjects, terms = shipped_subjects(), found.terms
    documents, named = english_vectors().of_documents(found.batch), subjects.named_by(terms)
    collection = collection_of(profile)
    likeness, central, weights = term_likeness(
        found, documents, collection.centre, is_shortlisted | (named >= 0)
    )
    sums = _add_up(terms, found.bounds, named, likeness, is_shortlisted, collection.rarity, *subjects.broader)
    return SubjectEvidence(documents, named, likeness, central, weights, *sums)


@inner_step
def _place_of(subject: Any, places: Array, mentions: Array, first: int, used: int) -> tuple[int, int]:
    """Returns the place of the document's mention of a subject, and how many mentions there then are."""
    if places[subject] < first:
        places[subject], mentions[used].subject, used = used, subject, used + 1
    return int(places[subject]), used


@kernel
def _add_up(
    terms: Array,
    bounds: Array,
    named: Array,
    likeness: Array,
    is_shortlisted: Array,
    rarity: Array,
    starts: Array,
    headings: Array,
    nearness: Array,
    broad: int,
) -> tuple[Array, Array, Array, Array]:
    room = 0
    for subject in named:
        room += 1 + starts[subject + 1] - starts[subject] if subject >= 0 else 0
    strengths, support = np.zeros(len(terms), np.float32), np.full(len(terms), -1, np.float32)
    mentions, mention_bounds = np.zeros(room, MENTION), np.zeros(len(bounds), np.int64)
    places, used = np.full(broad, -1), 0
    for document in range(len(bounds) - 1):
        first = used
        for index in range(bounds[document], bounds[document + 1]):
            term, subject = terms[index], named[index]
            if 0 <= subject < broad:
                place, used = _place_of(subject, places, mentions, first, used)
                own = mentions[place]
                own.frequency, own.in_title = term.count, term.part != BODY
                own.is_shortlisted = is_shortlisted[index]
            if subject >= 0 and likeness[index] > 0:
                uses = term.count + _OPENING_USES * (term.part != BODY)
                strengths[index] = likeness[index] * rarity[subject] * np.sqrt(np.sqrt(uses))
                for link in range(starts[subject], starts[subject + 1]):
                    place, used = _place_of(headings[link], places, mentions, first, used)
                    above, strength = mentions[place], strengths[index] * nearness[link]
                    above.support += strength
                    above.strongest = max(above.strongest, strength)
                    above.supporters += nearness[link] == 1
        for index in range(bounds[document], bounds[document + 1]):
            if 0 <= named[index] < broad:
                support[index] = mentions[places[named[index]]].support
        mention_bounds[document + 1] = used
    return strengths, support, mentions, mention_bounds
