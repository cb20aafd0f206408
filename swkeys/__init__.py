"""Automatic keyword tagging for OpenSearch and Elasticsearch."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from swkeys.errors import SwkeysError
from swkeys.keywords.options import Options
from swkeys.keywords.types import Document, Explanation, Frequencies, Keyword, TextError

if TYPE_CHECKING:
    from swkeys.ingest.tag_first.tagger import IndexTagger
    from swkeys.keywords.extractor import Extractor
    from swkeys.keywords.learned.model import Model
    from swkeys.keywords.learned.training.run import Training, train
    from swkeys.keywords.profile.profile import Profile
    from swkeys.keywords.vocabulary.concepts import Vocabulary

__all__ = [
    "Document",
    "Explanation",
    "Extractor",
    "Frequencies",
    "IndexTagger",
    "Keyword",
    "Model",
    "Options",
    "Profile",
    "SwkeysError",
    "TextError",
    "Training",
    "Vocabulary",
    "train",
]

_LOADED_LATE = {
    "IndexTagger": "swkeys.ingest.tag_first.tagger",
    "Extractor": "swkeys.keywords.extractor",
    "Model": "swkeys.keywords.learned.model",
    "Profile": "swkeys.keywords.profile.profile",
    "Training": "swkeys.keywords.learned.training.run",
    "Vocabulary": "swkeys.keywords.vocabulary.concepts",
    "train": "swkeys.keywords.learned.training.run",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        # They load numba or the cluster's client, which a command that extracts nothing should not wait for.
        if name in _LOADED_LATE:
            return getattr(import_module(_LOADED_LATE[name]), name)
        raise AttributeError(f"module 'swkeys' has no attribute {name!r}")
