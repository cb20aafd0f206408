"""The first stage: a document as it was saved, to its title and prose."""

from swkeys.keywords.reading.cleaning import clean
from swkeys.keywords.types import Document


def read(document: Document) -> Document:
    return Document(clean(document.text), clean(document.title))
