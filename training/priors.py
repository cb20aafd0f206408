"""Learns which words and phrases people choose more often than their place in the text explains.

Pretrained word vectors carry that from the words of the labelled sets to the rest of the lexicon.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy import sparse

from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.kernels.compiled import kernel
from swkeys.keywords.taggers.blend.priors import ALONE, AS_HEAD, AS_MODIFIER, Priors, priors_from
from swkeys.keywords.text.analysis.phrases import head_of
from swkeys.keywords.text.analysis.records import LINK
from swkeys.keywords.text.languages.english_lexicon import english_lexicon
from training.labelled import View
from training.lexicon import short_hashes, spread_keys
from training.ratings import word_ratings

_DIMENSIONS = 128
_VECTOR_RIDGE = 3.0
_COUNT_RIDGE = 1.0
_MOST_SAY = 2.0  # of one set, whose own topics are no evidence of a good tag elsewhere
_MOST = 1.0  # log odds for a word, so that the topics of these sets never outweigh the text itself


def lexicon_vectors(model_folder: Path) -> Array:
    """A row for each `WORD.entry`, centred and cut to its main directions; zeros where there is none."""
    from spacy.vocab import Vocab

    vocabulary, hashes = Vocab().from_disk(model_folder / "vocab"), english_lexicon().entries["hash"]
    words = [
        word
        for key in vocabulary.vectors
        if (word := vocabulary.strings[key]).isascii() and word.isalpha() and len(word) < 30
    ]
    words.sort(key=lambda word: (word.islower(), word))  # so that the small-letter form has the last say
    wanted = short_hashes([word.lower() for word in words])
    vectors = np.zeros((len(hashes) + 1, vocabulary.vectors_length), np.float32)
    for word, place, short in zip(words, np.searchsorted(hashes, wanted), wanted, strict=True):
        if place < len(hashes) and hashes[place] == short:
            vectors[place + 1] = vocabulary.get_vector(word)
    known = vectors.any(axis=1)
    vectors[known] /= np.linalg.norm(vectors[known], axis=1, keepdims=True)
    vectors[known] -= vectors[known].mean(axis=0)
    return vectors @ np.linalg.eigh(vectors.T @ vectors)[1][:, -_DIMENSIONS:]


@kernel
def _heads(candidates: Array, tokens: Array, words: Array) -> Array:
    heads = np.empty(len(candidates), np.int64)
    for row, candidate in enumerate(candidates):
        start = np.int64(candidate.example)
        heads[row] = head_of(tokens, words, start, start + candidate.length)
    return heads


def _word_table(view: View, entries: int) -> sparse.csr_matrix:
    """A row for each candidate, and a column for each word in each of its three places."""
    batch, cells = view.table.shortlist.found.batch, []
    entry, is_link = (
        batch.words["entry"][batch.tokens["word"]].tolist(),
        (batch.tokens["role"] == LINK).tolist(),
    )
    candidates = view.table.shortlist.candidates
    heads = _heads(candidates, batch.tokens, batch.words).tolist()
    for row, (start, length) in enumerate(candidates[["example", "length"]].tolist()):
        span, head = range(start, start + length), heads[row]
        modifiers = [at for at in span if at != head and not is_link[at]]
        cells.append((row, (AS_HEAD if modifiers else ALONE) * entries + entry[head], 1))
        cells += [(row, AS_MODIFIER * entries + entry[at], 1 / len(modifiers)) for at in modifiers]
    rows, columns, values = zip(*(cell for cell in cells if cell[1] % entries), strict=True)
    return sparse.csr_matrix((values, (rows, columns)), (len(view.is_gold), 3 * entries), np.float32)


def _expected(view: View, rows: Array) -> Array:
    """Each candidate's chance by a plain logistic model of its own set, which takes up that set's habits."""
    signals = view.table.signals
    columns = [np.log1p(signals[name]) for name in ("frequency", "whole_frequency", "first_position")]
    columns += [
        signals[name] for name in ("in_title", "idf", "tf_idf", "whole_share", "ends_share", "word_weight")
    ]
    table = np.column_stack([*columns, *(signals["words"] > least for least in range(3))]).astype(float)
    weights = logistic_weights(table[rows], view.is_gold[rows], np.ones(rows.sum()), np.zeros(rows.sum()))
    return 1 / (1 + np.exp(-table @ weights))


def logistic_weights(table: Array, is_gold: Array, row_weights: Array, baseline: Array) -> Array:
    """Ridge logistic regression, by Newton's method."""
    weights = np.zeros(table.shape[1])
    for step in range(8):
        chances = 1 / (1 + np.exp(-table @ weights - baseline * (step > 0)))
        curvature = table.T * (row_weights * chances * (1 - chances)) @ table + np.eye(len(weights))
        weights += np.linalg.solve(curvature, table.T @ (row_weights * (is_gold - chances)) - weights)
    return weights


class _Evidence:
    """What one set says of each word and phrase."""

    def __init__(self, view: View, vectors: Array, phrases: Array) -> None:
        self.view, size = view, len(vectors)
        self.words = _word_table(view, size)
        self.embedded = np.hstack(
            [self.words[:, place * size : (place + 1) * size] @ vectors for place in range(3)]
        )
        candidates = view.table.shortlist.candidates
        rows = np.flatnonzero(candidates["length"] > 1)
        columns = phrases.searchsorted(spread_keys(candidates["key"][rows]))
        self.phrases = sparse.csr_matrix(
            (np.ones(len(rows), np.float32), (rows, columns)), (len(candidates), len(phrases))
        )
        self.by_document = _indicators(view.document_of).T.tocsr()

    def sums(self, rows: Array) -> dict[str, Array]:
        """Over these candidates. The sums of several sets, or of parts of one, add up."""
        expected = _expected(self.view, rows)
        surprise, variance = (self.view.is_gold - expected) * rows, expected * (1 - expected) * rows
        weight = (3000 / max(self.view.is_gold[rows].sum(), 1)) ** 0.5
        scaled = self.embedded[rows] * np.sqrt(variance[rows] * weight, dtype=np.float32)[:, None]
        sums = {"gram": scaled.T @ scaled, "pull": (surprise * weight).astype(np.float32) @ self.embedded}
        for name, table in (("words", self.words), ("phrases", self.phrases)):
            documents = (self.by_document.multiply(rows) @ table).getnnz(axis=0)
            say = 1 / (1 + table.T @ variance / _MOST_SAY)
            sums[name] = np.array([say * (table.T @ surprise), say * (table.T @ variance), documents])
        return sums


class PriorLearner:
    def __init__(self, views: Sequence[View], vectors: Array) -> None:
        keys = np.concatenate([view.table.shortlist.candidates["key"] for view in views])
        self._vectors, self._phrases = vectors, np.unique(spread_keys(keys))
        self._ratings = word_ratings(vectors)
        self._evidence = [_Evidence(view, vectors, self._phrases) for view in views]
        self._sums: dict[tuple[int, bytes], dict[str, Array]] = {}

    def learn(self, rows: Sequence[Array]) -> Priors:
        """`rows` says which candidates of each set to learn from."""
        parts = [self._sums_of(number, own) for number, own in enumerate(rows) if own.any()]
        gram, pull, words, phrases = (
            sum(part[name] for part in parts) for name in ("gram", "pull", "words", "phrases")
        )
        directions = np.linalg.solve(gram + _VECTOR_RIDGE * np.eye(len(gram)), pull)
        from_vectors = (self._vectors @ directions.reshape(3, -1).T).T.ravel()
        words[0] -= words[1] * from_vectors
        of_words = _tenths((from_vectors + 0.5 * _lift(*words, 4)).clip(-_MOST, _MOST))
        of_phrases = _tenths(_lift(*phrases, 2))
        telling = np.abs(of_phrases) > 1
        return priors_from(
            self._ratings, of_words.reshape(3, -1), self._phrases[telling], of_phrases[telling]
        )

    def _sums_of(self, number: int, rows: Array) -> dict[str, Array]:
        if (key := (number, np.packbits(rows).tobytes())) not in self._sums:
            self._sums[key] = self._evidence[number].sums(rows)
        return self._sums[key]


def _lift(surprise: Array, variance: Array, documents: Array, least_documents: int) -> Array:
    """Shrunk log odds. What few documents have is their own topic, and no evidence."""
    return (documents >= least_documents) * surprise / (variance + _COUNT_RIDGE)


def _indicators(columns: Array) -> sparse.csr_matrix:
    return sparse.csr_matrix((np.ones(len(columns), np.float32), (np.arange(len(columns)), columns)))


def _tenths(log_odds: Array) -> Array:
    return np.clip(np.round(10 * log_odds), -127, 127).astype(np.int8)
