"""What a worker and its extraction process say to each other."""

from typing import Any

import msgspec

from swkeys.keywords.types import Document, Keyword


class Extract(msgspec.Struct, tag=True):
    options: dict[str, Any]
    documents: list[Document]
    corpus_size: int
    """0 if the cluster has no frequencies to give."""
    edition: str
    """Word counts may be kept for requests with the same."""
    sample: bytes | None
    """From `Counted`, if it has been needed before."""
    seconds: float


class CountSample(msgspec.Struct, tag=True):
    options: dict[str, Any]
    documents: list[Document]
    seconds: float


Request = Extract | CountSample


class Ready(msgspec.Struct, tag=True):
    pass


class CountWords(msgspec.Struct, tag=True):
    """Answered with a list of document frequencies."""

    words: list[str]


class NeedsSample(msgspec.Struct, tag=True):
    pass


class Counted(msgspec.Struct, tag=True):
    sample: bytes


class Extracted(msgspec.Struct, tag=True):
    results: list[list[Keyword] | str]
    """For each document its keywords, or why it has none."""


class Raised(msgspec.Struct, tag=True):
    error: str


Reply = Ready | CountWords | NeedsSample | Counted | Extracted | Raised
