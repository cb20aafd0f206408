"""These signals are what the ranking of subjects knows of each candidate."""

import numpy as np

SUBJECT_SIGNAL_NAMES = (
    # How near it is to the document: with all under it, by its name alone, and behind the nearest subject.
    "cosine", "label_cosine", "member_cosine", "cosine_gap", "rank",
    # Whether the document and the collection are in its field at all, or only share a word with it.
    "field_cosine", "collection_cosine",
    # What the document names: narrower subjects, and itself where that was too little for the shortlist.
    "support", "support_gap", "strongest", "supporters", "frequency", "in_title", "text_length",
    # How many of the collection's documents name it, and narrower subjects.
    "other_share", "title_share", "narrower_share",
    # Its place in the list.
    "narrower", "broader", "words",
)  # fmt: skip
SUBJECT_SIGNALS = np.dtype([(name, "f4") for name in SUBJECT_SIGNAL_NAMES])
