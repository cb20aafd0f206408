"""What a worker and its extraction process say to each other."""

from typing import Any

import msgspec

from swkeys.keywords.types import Document, Keyword


class Extract(msgspec.Struct):
    options: dict[str, Any]
    documents: list[Document]
    corpus_size: int
    """0 if the cluster has no frequencies to give."""
    seconds: float


class Ready(msgspec.Struct, tag=True):
    pass


class Count(msgspec.Struct, tag=True):
    """Answered with a list of document frequencies."""

    texts: list[str]
    phrases: bool


class Extracted(msgspec.Struct, tag=True):
    results: list[list[Keyword] | str]
    """For each document its keywords, or why it has none."""


class Raised(msgspec.Struct, tag=True):
    error: str


Reply = Ready | Count | Extracted | Raised
