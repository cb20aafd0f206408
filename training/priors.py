"""Learns which words and phrases people choose more often than their place in the text explains.

Pretrained word vectors carry that from the words of the labelled sets to the rest of the lexicon.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy import sparse

from swkeys.keywords.analysis.phrases import head_of
from swkeys.keywords.analysis.records import LINK
from swkeys.keywords.compiled import Array, kernel
from swkeys.keywords.languages.english.lexicon import english_lexicon
from swkeys.keywords.scoring.blend.priors import ALONE, AS_HEAD, AS_MODIFIER, Priors, priors_from
from training.labelled import View
from training.lexicon import short_hashes, spread_keys

_DIMENSIONS = 128
_VECTOR_RIDGE = 3.0
_COUNT_RIDGE = 1.0
FOLDS = 5
_MOST = 0.5  # log odds for a word, so that the topics of these sets never outweigh the text itself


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
    batch, cells = view.described.shortlist.found.batch, []
    entry, is_link = (
        batch.words["entry"][batch.tokens["word"]].tolist(),
        (batch.tokens["role"] == LINK).tolist(),
    )
    candidates = view.described.shortlist.candidates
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
    signals = view.described.signals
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


class PriorLearner:
    def __init__(self, sets: Sequence[View], vectors: Array) -> None:
        self._sets, self._vectors = sets, vectors
        self._words = sparse.vstack([_word_table(view, len(vectors)) for view in sets], "csr")
        keys = np.concatenate([view.described.shortlist.candidates["key"] for view in sets])
        self._phrases, phrase_of = np.unique(spread_keys(keys), return_inverse=True)
        self._phrase_table = _indicators(phrase_of)
        firsts = np.cumsum([0, *(view.document_of.max() + 1 for view in sets)])
        self._fold_of = np.concatenate([view.document_of for view in sets]) % FOLDS
        self._document_of = np.concatenate(
            [view.document_of + first for view, first in zip(sets, firsts, strict=False)]
        )
        self._by_document = _indicators(self._document_of).T.tocsr()
        self._is_gold = np.concatenate([view.is_gold for view in sets])
        size = len(vectors)
        self._embedded = np.hstack(
            [self._words[:, place * size : (place + 1) * size] @ vectors for place in range(3)]
        )

    def learn(self, rows: Sequence[Array]) -> tuple[Priors, list[Priors]]:
        """The priors from `rows`; and for each fold of documents, those from the other folds.

        The trees are fitted on the latter, or they would learn to trust priors that have seen the answer.
        """
        used = np.concatenate(rows)
        expected = np.concatenate([_expected(view, own) for view, own in zip(self._sets, rows, strict=True)])
        set_weights = np.concatenate(
            [
                own * (3000 / max(view.is_gold[own].sum(), 1)) ** 0.5
                for view, own in zip(self._sets, rows, strict=True)
            ]
        )
        surprise, variance = (self._is_gold - expected) * used, expected * (1 - expected) * used

        scaled = self._embedded * np.sqrt(variance * set_weights, dtype=np.float32)[:, None]
        directions = np.linalg.solve(
            scaled.T @ scaled + _VECTOR_RIDGE * np.eye(scaled.shape[1]),
            (surprise * set_weights).astype(np.float32) @ self._embedded,
        )
        from_vectors = (self._vectors @ directions.reshape(3, -1).T).T.ravel()
        surprise -= variance * (self._words @ from_vectors)

        def counted(kept: Array) -> Priors:
            of_words = from_vectors + 0.5 * self._lift(self._words, surprise * kept, variance * kept, 4)
            of_phrases = _tenths(self._lift(self._phrase_table, surprise * kept, variance * kept, 2))
            telling = np.abs(of_phrases) > 1
            return priors_from(
                _tenths(of_words.clip(-_MOST, _MOST)).reshape(3, -1),
                self._phrases[telling],
                of_phrases[telling],
            )

        return counted(used), [counted(self._fold_of != fold) for fold in range(FOLDS)]

    def _lift(
        self, table: sparse.csr_matrix, surprise: Array, variance: Array, least_documents: int
    ) -> Array:
        """Shrunk log odds for each column. What few documents have is their own topic, and no evidence."""
        documents = (self._by_document.multiply(variance > 0) @ table).getnnz(axis=0)
        return (documents >= least_documents) * (table.T @ surprise) / (table.T @ variance + _COUNT_RIDGE)


def _indicators(columns: Array) -> sparse.csr_matrix:
    return sparse.csr_matrix((np.ones(len(columns), np.float32), (np.arange(len(columns)), columns)))


def _tenths(log_odds: Array) -> Array:
    return np.clip(np.round(10 * log_odds), -127, 127).astype(np.int8)
