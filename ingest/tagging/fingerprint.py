"""Records what a document's tags were made from, so that nothing is done twice."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple, Self

from swkeys.cluster.blobs import key_of
from swkeys.cluster.inputs import INPUT_TYPES, Inputs
from swkeys.cluster.setups import digest_of
from swkeys.keywords.core.types import Document

_SHORT = 6
_TAGGED_FIRST = "+"
_SCREENED = "s"


class Fingerprint(NamedTuple):
    """A fingerprint is three hashes. Those that many documents share come first, where the index stores them
    once.
    """

    options: str
    """The start of the key of the stored options. With a vocabulary or a model, a hash of those too."""
    model: str
    """A hash of the release's version of extraction, and of the profile."""
    text: str = ""
    is_tagged_first: bool = False
    """Its writer added the tags, and counts on meeting no write of ours."""
    is_screened: bool = True
    """Whether a release made the tags that gives no secrets and no other document's words, as 0.2 could."""

    @classmethod
    def of_inputs(cls, inputs: Inputs) -> Self:
        chosen = [inputs[name] for name in ("options", *INPUT_TYPES) if name in inputs and name != "profile"]
        options = key_of(" ".join(chosen).encode()) if len(chosen) > 1 else chosen[0]
        return cls(options[:_SHORT], digest_of(inputs.get("profile"))[:_SHORT])

    @classmethod
    def parse(cls, stored: object) -> Self:
        """Returns the parts of a stored fingerprint. Anything else gives parts that match nothing."""
        whole = stored if isinstance(stored, str) else ""
        text = whole[2 * _SHORT :].removesuffix(_TAGGED_FIRST)
        marks = whole.endswith(_TAGGED_FIRST), text.endswith(_SCREENED)
        return cls(whole[:_SHORT], whole[_SHORT : 2 * _SHORT], text.removesuffix(_SCREENED), *marks)

    def with_text(self, text: str) -> "Fingerprint":
        return Fingerprint(self.options, self.model, text, self.is_tagged_first)

    def __str__(self) -> str:
        marks = _SCREENED * self.is_screened + _TAGGED_FIRST * self.is_tagged_first
        return f"{self.options}{self.model}{self.text}{marks}"


def hash_of_text(document: Document, own_tags: Sequence[str]) -> str:
    whole = "\0".join((f"{len(document.title)}:{document.title}{document.text}", *own_tags))
    return hashlib.blake2b(whole.encode(errors="replace"), digest_size=6).hexdigest()
