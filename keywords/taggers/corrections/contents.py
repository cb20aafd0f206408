"""What corrections know of a document: hashes of its words, and its vector. Both come from its analysis."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.kernels.compiled import kernel
from swkeys.keywords.kernels.sparse import Sparse
from swkeys.keywords.terms.vectors import english_vectors
from swkeys.keywords.text.analysis.characters import DIGIT, FOREIGN, folded_at, kind_at
from swkeys.keywords.text.analysis.language import Batch
from swkeys.keywords.text.analysis.records import IN_TITLE, STOP, to_code_points

_HASHES = 2**32
_TOKENS_READ, _TITLE_USES = 600, 3
_LONGEST_WITH_OWN_S = 3
# These are FNV-1a's. The hashes are stored, so they must not follow the tokeniser's, which may change.
_HASH_START, _HASH_PRIME = 0x811C9DC5, 0x01000193


class Contents(NamedTuple):
    """Each part has a row for each document."""

    words: Sparse
    """How often it uses each word, whose column is its hash. A stop word has 0."""
    title_words: Sparse
    vectors: Array
    """All 0 for a document that is not in English. There are no columns if none is."""

    @classmethod
    def of(cls, batch: Batch) -> "Contents":
        starts, hashes = _hashes_in_lines(batch.letters)
        distinct, numbers = np.unique(hashes, return_inverse=True)
        parts = (batch.tokens, batch.bounds, batch.words, starts, numbers, distinct)
        words, title_words = (Sparse(*_count(*parts, only_title), _HASHES) for only_title in (False, True))
        if batch.language.code == "en":
            return cls(words, title_words, english_vectors().of_documents(batch))
        return cls(words, title_words, np.zeros((words.height, 0), np.float32))

    @classmethod
    def placed(cls, parts: Sequence[tuple[list[int], "Contents"]], size: int) -> "Contents":
        """Joins parts, each with its documents' places. A place that none has gets an empty row."""
        nothing = words_of_tags([""])
        dimensions = max((part.vectors.shape[1] for _, part in parts), default=0)
        rows, vectors, height = np.zeros(size, np.int64), np.zeros((size, dimensions), np.float32), 1
        for places, part in parts:
            rows[places] = np.arange(height, height := height + len(places))
            vectors[places, : part.vectors.shape[1]] = part.vectors
        words = Sparse.stacked([nothing, *(part.words for _, part in parts)])
        title_words = Sparse.stacked([nothing, *(part.title_words for _, part in parts)])
        return cls(words.take(rows), title_words.take(rows), vectors)

    def take(self, places: Sequence[int]) -> "Contents":
        rows = np.array(places, np.int64)
        return Contents(self.words.take(rows), self.title_words.take(rows), self.vectors[rows])


def words_of_tags(tags: Sequence[str]) -> Sparse:
    """Returns tags by the hashes of their words."""
    lines = "".join(f"{' '.join(tag.split())}\n" for tag in tags)
    starts, hashes = _hashes_in_lines(to_code_points(lines).copy())
    cells = np.unique(np.repeat(np.arange(len(tags)), np.diff(starts)) << 32 | hashes)
    return Sparse.of(cells >> 32, cells, 1, len(tags), _HASHES)


@kernel
def _hashes_in_lines(codes: Array) -> tuple[Array, Array]:
    """Returns where each line's hashes start, and the hashes.

    A word is hashed in lower case, without a final s. Scripts without spaces are taken a character at a time.
    """
    starts, hashes = np.zeros(len(codes) + 1, np.int64), np.empty(len(codes), np.uint32)
    lines = used = length = 0
    value: Any = _HASH_START
    for at in range(len(codes)):
        kind, code = kind_at(codes, at), folded_at(codes, at)
        if kind <= DIGIT or kind == FOREIGN:
            ends, length = kind == FOREIGN or kind_at(codes, at + 1) > DIGIT, length + 1
            if not (ends and code == ord("s") and length > _LONGEST_WITH_OWN_S):
                value = (value ^ np.int64(code)) * _HASH_PRIME & (_HASHES - 1)
            if ends:
                hashes[used], used, value, length = value, used + 1, _HASH_START, 0
        elif code == ord("\n"):
            lines += 1
            starts[lines] = used
    return starts[: lines + 1], hashes[:used]


@kernel
def _count(
    tokens: Array, bounds: Array, words: Array, parts: Array, numbers: Array, hashes: Array, only_title: bool
) -> tuple[Array, Array, Array]:
    """Counts the documents' hashes. Those of word `w` are `hashes[numbers[parts[w]:parts[w + 1]]]`."""
    room = len(numbers) + len(tokens)
    starts, used = np.zeros(len(bounds), np.int64), 0
    columns, counts = np.empty(room, np.uint32), np.empty(room, np.float32)
    after_entry = np.zeros(len(hashes), np.int64)
    for document in range(len(bounds) - 1):
        if used + len(hashes) > len(columns):
            columns, counts = np.concatenate((columns, columns)), np.concatenate((counts, counts))
        first = bounds[document]
        for at in range(first, min(bounds[document + 1], first + _TOKENS_READ)):
            word, is_in_title = tokens[at].word, tokens[at].part == IN_TITLE
            if only_title and not is_in_title:
                break
            uses = 0 if words[word].traits & STOP else _TITLE_USES if is_in_title else 1
            for part in range(parts[word], parts[word + 1]):
                number = numbers[part]
                if after_entry[number] <= starts[document]:
                    columns[used], counts[used], after_entry[number] = hashes[number], 0, used + 1
                    used += 1
                counts[after_entry[number] - 1] += uses
        starts[document + 1] = used
    return starts, columns[:used], counts[:used]
