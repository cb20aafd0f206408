"""Runs a sentence encoder on onnxruntime, in place of the shipped word vectors."""

import functools
import json
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from swkeys.keywords.core.encoder_files import POOLING, TOKENISER, EncoderError, EncoderFiles, find_encoder
from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.terms.vectors.base import Vectors, unit_rows
from swkeys.keywords.text.analysis.language import Batch
from swkeys.keywords.text.analysis.records import CAPITAL, IN_TITLE, JUNK, MIXED, UNCASED, UPPER

_MOST_TOKENS, _LEAD_TOKENS = 192, 32
_TOKENS_AT_ONCE = 512
_REMEMBERED = 8192
_USUAL = 0.1  # the cosine of unrelated texts that is left as it is
_MULTILINGUAL_PIECES = 60_000  # English models have 30,000 to 50,000 pieces of words
# The mean of their vectors stands for what all texts share. Stored models depend on it, so keep it as is.
_PROBES = (
    "music", "engine", "money", "garden", "doctor", "school", "river", "software", "football", "bread",
    "court", "travel", "church", "weather", "camera", "family", "energy", "painting", "war", "shoe",
    "The train was late again.", "She wrote a book about birds.", "Prices rose last month.",
    "How do I change my password?", "The patient had a fever.", "We won the match at home.",
    "Add salt and stir well.", "The council met to discuss the plan.", "This phone has a small screen.",
    "They measured the mass of the star.", "The house needs a new roof.", "He signed the contract today.",
)  # fmt: skip
_CASINGS = {CAPITAL: str.capitalize, MIXED: str.capitalize, UNCASED: str.capitalize, UPPER: str.upper}


class Network:
    """This is an encoder's tokeniser and neural network. It runs on one thread, as all extraction does."""

    def __init__(self, files: EncoderFiles) -> None:
        import onnxruntime
        import tokenizers

        settings = onnxruntime.SessionOptions()
        settings.intra_op_num_threads, settings.log_severity_level = 1, 4
        try:
            tokeniser = tokenizers.Tokenizer.from_file(files.folder / TOKENISER)
            tokeniser.padding, tokeniser.truncation = None, tokenizers.Truncation(max_length=_MOST_TOKENS)
            self.tokeniser = tokeniser.compile()
            self._session = onnxruntime.InferenceSession(files.network, settings, ["CPUExecutionProvider"])
            self._inputs = [each.name for each in self._session.get_inputs()]
            outputs = [each.name for each in self._session.get_outputs()]
            self._output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]
            pooling = json.loads(path.read_bytes()) if (path := files.folder / POOLING).exists() else {}
            self._pools_first_token = bool(pooling.get("pooling_mode_cls_token"))
            self.dimensions = len(self.of_text("word"))
        except Exception as error:  # these libraries' errors share no base class
            raise EncoderError(
                f"{files.folder} is no sentence encoder that onnxruntime can run ({error!s:.300}). "
                "Fetch it again, or choose another."
            ) from None

    def of_text(self, text: str) -> Array:
        """Returns a unit vector. A quantised network gives slightly different ones within a batch."""
        vector: Array = self._run(np.array([self.tokeniser.encode(text).ids], np.int64))[0]
        return vector

    def in_batches(self, texts: Sequence[str]) -> Array:
        """Returns about the same for each text, several times faster if they are short."""
        ids, by_length = [self.tokeniser.encode(text).ids for text in texts], defaultdict(list)
        for place, own in enumerate(ids):
            by_length[len(own)].append(place)
        vectors = np.empty((len(texts), self.dimensions), np.float32)
        for length, places in by_length.items():
            for part in np.array_split(places, -(-len(places) * length // _TOKENS_AT_ONCE)):
                vectors[part] = self._run(np.array([ids[place] for place in part], np.int64))
        return vectors

    def _run(self, ids: Array) -> Array:
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        (found,) = self._session.run([self._output], {name: inputs[name] for name in self._inputs})
        if found.ndim == 3:
            found = found[:, 0] if self._pools_first_token else found.mean(1)
        vectors: Array = found / np.linalg.norm(found, axis=1, keepdims=True)
        return vectors


class Encoder(Vectors):
    """It reads the opening of each text: about 150 words."""

    is_ordered = False

    def __init__(self, files: EncoderFiles) -> None:
        network = Network(files)
        self.identity, self.dimensions = f"encoder:{files.checksum}", network.dimensions
        self._of_text = functools.lru_cache(_REMEMBERED)(network.of_text)
        words = [probe for probe in _PROBES if " " not in probe]
        of_words, of_sentences = np.split(np.array([*map(network.of_text, _PROBES)]), [len(words)])
        # Some models give unrelated texts a cosine of 0.7. Taking out this much of the mean brings it near 0.
        mean, usual = (
            (of_words.mean(0) + of_sentences.mean(0)) / 2,
            np.mean(of_words @ of_sentences.T) - _USUAL,
        )
        self._centre = mean * (1 - np.sqrt(np.clip(1 - usual / (mean @ mean), 0, 1)))
        pieces = network.tokeniser.encode(" ".join(words), add_special_tokens=False).ids
        self.is_english_only = (
            len(pieces) <= len(words) + 2 and network.tokeniser.get_vocab_size() < _MULTILINGUAL_PIECES
        )

    def of_strings(self, strings: Sequence[str]) -> Array:
        vectors = np.zeros((len(strings), self.dimensions), np.float32)
        for place, string in enumerate(strings):
            if any(map(str.isalnum, opening := string[: 20 * _MOST_TOKENS])):
                vectors[place] = self._of_text(opening.encode(errors="replace").decode()) - self._centre
        return unit_rows(vectors)

    def of_documents(self, batch: Batch) -> Array:
        return self.of_strings(_openings(batch, _MOST_TOKENS))

    def of_leads(self, batch: Batch) -> Array:
        return self.of_strings(_openings(batch, _LEAD_TOKENS))


def load_encoder(encoder: str) -> Encoder:
    """Returns the encoder that `Options.encoder` names. Raises `EncoderError` if this machine lacks it."""
    return _loaded(_found(encoder))


_found, _loaded = functools.lru_cache(8)(find_encoder), functools.lru_cache(4)(Encoder)


def _openings(batch: Batch, length: int) -> list[str]:
    """Returns each document's first tokens as text again, and so without boilerplate or web addresses."""
    spellings, is_junk = batch.spellings(), (batch.words["makeup"] == JUNK).tolist()
    openings = []
    for start, end in pairwise(batch.bounds.tolist()):
        tokens, parts, was_title = batch.tokens[start : min(end, start + length)], list[str](), False
        for word, shape, spaced, part in tokens[["word", "shape", "spaced", "part"]].tolist():
            if was_title and part != IN_TITLE and parts and parts[-1][-1].isalnum():
                parts.append(".")
            if not is_junk[word]:
                parts.append(" " * spaced + _CASINGS.get(shape, str)(spellings[word]))
            was_title = part == IN_TITLE
        openings.append("".join(parts).strip())
    return openings
