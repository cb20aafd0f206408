"""This measures how near each term is in meaning to its document and its collection, by the word vectors."""

from typing import Any

import numpy as np

from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.kernels.borrowing import borrowed
from swkeys.keywords.kernels.compiled import inner_step, kernel
from swkeys.keywords.terms.proposing.terms import Terms
from swkeys.keywords.terms.vectors import english_vectors

_ROW_LENGTH = 6  # of any word's levels times the dimensions' scales, within a tenth
_SCALE = 2**16  # so that products are added as integers, which the compiler may reorder and vectorise


def term_likeness(
    found: Terms, documents: Array, centre: Array, is_wanted: Array
) -> tuple[Array, Array, Array]:
    """Returns about the cosine of each wanted term with its document and with `centre`, and its weight."""
    vectors, batch = english_vectors(), found.batch
    scaled = (np.vstack([documents, centre]) * (vectors.dimension_scales * _SCALE)).astype(np.int16)
    rows, levels, scales = vectors.rows_of(batch), vectors.levels, vectors.word_scales
    return _likeness(found.terms, found.bounds, is_wanted, batch.tokens, rows, levels, scales, scaled)


@inner_step
def product(first: Array, second: Array) -> Any:
    """Returns the dot product of integers, over the length of `first`."""
    total = np.int32(0)
    for dimension in range(len(first)):
        total = np.int32(total + np.int32(first[dimension]) * np.int32(second[dimension]))
    return total


@kernel
def _likeness(
    terms: Array,
    bounds: Array,
    is_wanted: Array,
    tokens: Array,
    rows: Array,
    levels: Array,
    word_scales: Array,
    documents: Array,
) -> tuple[Array, Array, Array]:
    """Takes a phrase's length as if its words were unrelated, which spares adding up their vectors."""
    levels, documents = borrowed(levels), borrowed(documents)
    cosines, lengths = np.zeros(len(terms), np.float32), np.zeros(len(terms), np.float32)
    central, central_products = np.zeros(len(terms), np.float32), np.zeros(len(rows), np.float32)
    products, known_for = np.empty(len(rows), np.float32), np.full(len(rows), -1)
    for document in range(len(bounds) - 1):
        for index in range(bounds[document], bounds[document + 1]):
            if not is_wanted[index]:
                continue
            total = central_total = squares = 0.0
            for at in range(terms[index].example, terms[index].example + terms[index].length):
                word = tokens[at].word
                is_first = known_for[word] < 0
                is_new, known_for[word] = known_for[word] != document, document
                products[word] = 0 if is_new else products[word]
                for part in range(rows.shape[1]):
                    row = rows[word, part]
                    if row < 0:
                        break
                    squares += word_scales[row] ** 2
                    if is_new:
                        products[word] += word_scales[row] * product(levels[row], documents[document])
                    if is_first:
                        central_products[word] += word_scales[row] * product(levels[row], documents[-1])
                total, central_total = total + products[word], central_total + central_products[word]
            lengths[index] = np.sqrt(squares)
            unit = 1 / (_SCALE * _ROW_LENGTH * lengths[index]) if squares else 0
            cosines[index], central[index] = total * unit, central_total * unit
    return cosines, central, lengths
