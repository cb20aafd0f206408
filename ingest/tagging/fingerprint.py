"""Records what a document's tags were made from, so that nothing is done twice."""

import hashlib
from typing import NamedTuple, Self

from swkeys.cluster.setups import Inputs, digest_of
from swkeys.keywords.types import Document

_SHORT = 6


class Fingerprint(NamedTuple):
    """Three hashes. Those that many documents share come first, where the index stores them once."""

    options: str
    """The start of the key of the stored options."""
    model: str
    """Of the release's model, and of every other input, such as the profile."""
    text: str = ""

    @classmethod
    def of_inputs(cls, inputs: Inputs) -> Self:
        others = {name: key for name, key in inputs.items() if name != "options"}
        return cls(inputs["options"][:_SHORT], digest_of(others)[:_SHORT])

    @classmethod
    def parse(cls, stored: object) -> Self:
        """Anything else than one of ours gives parts that match nothing."""
        whole = stored if isinstance(stored, str) else ""
        return cls(whole[:_SHORT], whole[_SHORT : 2 * _SHORT], whole[2 * _SHORT :])

    def of(self, document: Document) -> "Fingerprint":
        hashed = hashlib.blake2b(b"%d:" % len(document.title), digest_size=6)
        for part in (document.title, document.text):
            hashed.update(part.encode(errors="replace"))
        return Fingerprint(self.options, self.model, hashed.hexdigest())

    def __str__(self) -> str:
        return "".join(self)
