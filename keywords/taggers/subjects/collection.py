"""This works out what a collection is about, from the counts of words and subjects in its profile."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.kernels.tables import places_of
from swkeys.keywords.taggers.subjects.listing import shipped_subjects
from swkeys.keywords.taggers.subjects.signals import SUBJECT_SIGNALS
from swkeys.keywords.terms.profile.profile import Profile
from swkeys.keywords.terms.vectors import english_vectors

_FEW_DOCUMENTS = 10
_PER_USE, _COMMON_SHARE = 0.4, 0.15
# A document is compared with the subjects that it mentions, and with so many of its collection's. A small
# collection says little of its subjects, and so gets more.
_USUAL, _USUAL_TIMES_DOCUMENTS = 128, 8000


class CollectionMeaning(NamedTuple):
    centre: Array
    """Is the vector of all its words. It is shorter while there are few documents."""
    signals: Array
    """Has a record for each broad subject, with the signals that are the same for all documents."""
    favour: Array
    """Has what each one's use in the collection adds to its cosine in choosing candidates."""
    usual: Array
    rarity: Array
    """Falls from 1 with the share of documents that name a subject, which then says less of any one."""


_KNOWN: WeakKeyDictionary[Profile, CollectionMeaning] = WeakKeyDictionary()


def collection_of(profile: Profile) -> CollectionMeaning:
    if (known := _KNOWN.get(profile)) is None:
        known = _KNOWN[profile] = _meaning_of(profile)
    return known


def _meaning_of(profile: Profile) -> CollectionMeaning:
    subjects, phrases, size = shipped_subjects(), profile.phrases, profile.documents + _FEW_DOCUMENTS
    centre = english_vectors().of_counts(phrases.keys, phrases.uses["documents"])
    rows = places_of(phrases.slots, phrases.keys, subjects.keys)
    used, (documents, titles) = np.flatnonzero(rows >= 0), np.zeros((2, len(rows)))
    documents[used], titles[used] = phrases.uses["documents"][rows[used]], phrases.uses["titled"][rows[used]]
    links, broad = subjects.broader.take(used), subjects.broad
    narrower = np.bincount(links.columns, links.values * documents[used].repeat(links.sizes), broad)
    signals = np.zeros(broad, SUBJECT_SIGNALS)
    signals["other_share"], signals["title_share"] = documents[:broad] / size, titles[:broad] / size
    signals["narrower_share"], signals["words"] = narrower / size, subjects.lengths[:broad]
    signals["collection_cosine"] = subjects.vectors @ centre * profile.documents / size
    signals["narrower"], signals["broader"] = subjects.narrower.sizes, subjects.broader.sizes[:broad]
    use = np.sqrt(signals["other_share"])
    ranked = np.argsort(-use - signals["collection_cosine"] / 2, kind="stable")
    usual = ranked[: _USUAL + _USUAL_TIMES_DOCUMENTS // size]
    rarity = 1 / (1 + (documents / size / _COMMON_SHARE) ** 2)
    return CollectionMeaning(centre * profile.documents / size, signals, _PER_USE * use, usual, rarity)
