"""Automatic keyword tagging for OpenSearch and Elasticsearch."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from swkeys.errors import SwkeysError
from swkeys.keywords.options import Options
from swkeys.keywords.types import Document, Explanation, Frequencies, Keyword, TextError

if TYPE_CHECKING:
    from swkeys.keywords.extractor import Extractor

__all__ = [
    "Document",
    "Explanation",
    "Extractor",
    "Frequencies",
    "Keyword",
    "Options",
    "SwkeysError",
    "TextError",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        # It loads numba, which a command that extracts nothing should not wait for.
        if name == "Extractor":
            return import_module("swkeys.keywords.extractor").Extractor
        raise AttributeError(f"module 'swkeys' has no attribute {name!r}")
