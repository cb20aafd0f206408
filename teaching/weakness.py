"""Tells when a teacher is too weak to help."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from statistics import fmean

import numpy as np

from swkeys.errors import SwkeysError
from swkeys.keywords.core.options import Options
from swkeys.keywords.extractor import Extractor
from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.taggers.vocabulary.matching import analyse_phrases
from swkeys.keywords.terms.vectors import english_vectors
from swkeys.keywords.text.analysis.records import NAME, NOUN, STOP
from swkeys.keywords.text.languages.registry import language_of
from swkeys.teaching.prompts import Question
from swkeys.teaching.student import Student, tags_by
from swkeys.teaching.texts import Tagged, Text, stems_in, vectors_of

_FEWEST_ANSWERS, _ENOUGH_ANSWERS, _MOST_COMPARED = 5, 20, 500
_SAME_SHARE, _SEVERAL = 0.97, 3
_JUNK_SHARE, _THIN_SHARE = 0.25, 0.3  # capable teachers have about one such answer in a hundred
_FUNCTION_WORD = 55  # as `zipf`: "https" is a stop word too, but a rare one
_KEYS_OF_A_REQUEST = frozenset({"id", "title", "text", "tags"})
_COPIED_SHARE, _KEYWORD_SHARE, _F1_OF_A_RULE, _KEYWORDS = 0.95, 0.15, 0.5, 5
_STANDARD_ERRORS, _CLEAR_GAIN, _LEAST_F1 = 3, 0.15, 0.12
_USUAL_FIT, _FIT_OF_CATEGORIES = 0.8, 0.4  # in standard deviations


class WeakTeacher(SwkeysError):
    """A teacher whose replies can't help."""

    def __init__(self, reason: str) -> None:
        super().__init__(
            f"The teacher is too weak to help: {reason}. Nothing was installed. Try a larger --llm-model."
        )


class SameAnswers(WeakTeacher):
    """A teacher that does not seem to read the documents at all."""


def require_variety(answers: Sequence[Sequence[str]], question: Question) -> None:
    """Raises if nearly all answers are the same. That shows early, before much has been paid."""
    if len(answers) >= (_ENOUGH_ANSWERS if question.is_steered else _ENOUGH_ANSWERS / 2):
        ((tags, count),) = Counter(map(frozenset, answers)).most_common(1)
        if count >= _SAME_SHARE * len(answers):
            given = f"the same tags ({', '.join(sorted(tags))})" if tags else "no tags"
            raise SameAnswers(f"it gave {count} of {len(answers)} documents {given}")


def require_sound_answers(usable: Mapping[Text, Sequence[str]], asked: int, question: Question) -> None:
    """Raises if many of the `asked` documents got junk or no usable reply. A few documents show that."""
    unusable = asked - len(usable)
    if 2 * unusable > asked or (2 * unusable == asked and unusable >= _SEVERAL):
        raise WeakTeacher(f"it gave no usable reply for {unusable} of {asked} documents")
    junk = [] if question.vocabulary else [*_junk_in(usable, needs_nouns=not question.purpose)]
    meagre = [] if question.is_steered else [tags for tags in _meagre_in(usable) if tags not in junk]
    # A capable teacher may refuse some documents, or find little to say of them, so those count half.
    if len(junk) + (unusable + len(meagre)) / 2 > _JUNK_SHARE * asked + 1:
        raise WeakTeacher(
            "many of its answers are scraps, repeat themselves, or have far fewer tags than were asked for, "
            f"such as {', '.join([*junk, *meagre][0])!r}"
        )


def require_useful(tagged: Tagged, student: Student | None, question: Question) -> None:
    """Raises if the tags have nothing to do with their documents, or follow no pattern."""
    if len(tagged) < (2 if question.is_steered else 1) * _FEWEST_ANSWERS:
        return
    compared, learned = tagged[:_MOST_COMPARED], student.training.learned.f1 if student else 0
    named = fmean(stems_in(tag) <= text.stems for text, tags in tagged for tag in tags)
    # A few documents may be so alike that they rightly have each other's tags.
    seems_right = learned - student.f1_of_commonest() >= _CLEAR_GAIN if student else 2 * named > 1
    fit = _FIT_OF_CATEGORIES if question.is_steered else _USUAL_FIT
    if not seems_right and _relatedness(compared) < min(fit * np.sqrt(len(compared)), _STANDARD_ERRORS):
        raise WeakTeacher("its tags fit their documents no better than they fit any others")
    may_follow_a_rule = (question.is_steered and not student) or learned >= _F1_OF_A_RULE
    if named > _COPIED_SHARE and not may_follow_a_rule and _keyword_share(compared) < _KEYWORD_SHARE:
        raise WeakTeacher("it only copies words from the text, and not its keywords")
    if not question.is_steered and (not student or student.training.is_worse):
        _require_enough_tags([tags for _, tags in tagged])
    is_measured = student and student.training.held_back >= _ENOUGH_ANSWERS
    if student and is_measured and (f1 := max(learned, student.training.untrained.f1)) < _LEAST_F1:
        raise WeakTeacher(f"its tags follow no pattern that can be learned (F1 is {100 * f1:.0f}%)")


def _require_enough_tags(answers: Sequence[Sequence[str]]) -> None:
    """Raises if documents get a tag or two each, mostly their own. The default does more than that."""
    uses, thin = Counter(tag for tags in answers for tag in tags), sum(len(t) < _SEVERAL for t in answers)
    are_scattered = 2 * sum(count == 1 for count in uses.values()) > uses.total()
    if thin > _THIN_SHARE * len(answers) and thin >= _FEWEST_ANSWERS and are_scattered:
        raise WeakTeacher(
            f"it gave {thin} of {len(answers)} documents only a tag or two, and most tags only once"
        )


def _junk_in(answers: Mapping[Text, Sequence[str]], *, needs_nouns: bool) -> Iterator[Sequence[str]]:
    """Yields the answers that show a fault of the smallest models."""
    by_language: dict[str, list[Text]] = defaultdict(list)
    for text in answers:
        by_language[text.language].append(text)
    for code, texts in by_language.items():
        is_scrap, is_function_word, has_noun = _grammar_of([t for text in texts for t in answers[text]], code)
        end = 0
        for text in texts:
            tags = answers[text]
            own = slice(end, end := end + len(tags))
            echoes = sum(tag in _KEYS_OF_A_REQUEST and not stems_in(tag) <= text.stems for tag in tags)
            stutters = sum(later.startswith(tag) for tag, later in pairwise(tags))
            is_junk = max(echoes, stutters) > 1 or is_scrap[own].sum() > max(len(tags) / 2, 1)
            # Other languages' stop words include such nouns as a country's name.
            if code == "en":
                is_junk |= is_function_word[own].any() or (needs_nouns and not has_noun[own].any())
            if is_junk:
                yield tags


def _meagre_in(answers: Mapping[Text, Sequence[str]]) -> Iterator[Sequence[str]]:
    """Yields the answers that dwell on one word, or have just a tag or two that no other text was given."""
    uses = Counter(tag for tags in answers.values() for tag in tags)
    for tags in answers.values():
        with_one_word = max(Counter(stem for tag in tags for stem in stems_in(tag)).values(), default=0)
        is_thin = len(tags) < _SEVERAL and all(uses[tag] == 1 for tag in tags)
        if is_thin or with_one_word > max(_SEVERAL, len(tags) / 2):
            yield tags


def _grammar_of(tags: Sequence[str], code: str) -> tuple[Array, Array, Array]:
    """Returns whether each tag starts with a stop word, is made of words such as "its", and has a noun."""
    batch = analyse_phrases(tags, language_of(code))
    words, roles = batch.words[batch.tokens["word"]], batch.tokens["role"]
    is_stop, sizes = words["traits"] & STOP > 0, np.diff(batch.bounds)
    is_function_word = is_stop & (words["senses"] == 0) & (words["zipf"] >= _FUNCTION_WORD)
    function_words, nouns = (
        np.diff(np.append(0, marked.cumsum())[batch.bounds])
        for marked in (is_function_word, (roles == NOUN) | (roles == NAME) | (words["senses"] > 0))
    )
    return np.append(is_stop, False)[batch.bounds[:-1]], function_words == np.maximum(sizes, 1), nouns > 0


def _keyword_share(tagged: Tagged) -> float:
    """Returns what share of the tags are among their text's best keywords, beyond a lone word's luck."""
    found = tags_by(Extractor(Options(top=_KEYWORDS, min_weight=0)), [text for text, _ in tagged])
    best = {text: {stems_in(keyword.text) for keyword in keywords} for text, keywords in found.items()}
    return fmean(
        (stems in best[text]) - (len(stems) == 1) * _KEYWORDS / (len(text.stems) + _KEYWORDS)
        for text, tags in tagged
        for stems in map(stems_in, tags)
    )


def _relatedness(tagged: Tagged) -> float:
    """Returns by how many standard errors tags fit their text, or similar texts, better than others."""
    vectors = vectors_of([text for text, _ in tagged])
    similarity = vectors @ vectors.T - 2 * np.eye(len(tagged))
    stems, sets = [stems_in(" ".join(tags)) for _, tags in tagged], [{*tags} for _, tags in tagged]
    named = np.array([[len(own & text.stems) / (len(own) or 1) for text, _ in tagged] for own in stems])
    common = np.array([[len(own & other) / len(own) for other in sets] for own in sets])
    rows = np.arange(len(tagged))
    tables = [(named, rows), (common, similarity.argmax(axis=1))]
    if len(english := [(text, tags) for text, tags in tagged if text.language == "en"]) >= _FEWEST_ANSWERS:
        of_tags = english_vectors().of_strings([", ".join(tags) for _, tags in english])
        of_texts = english_vectors().of_strings([text.opening for text, _ in english])
        tables.append((of_tags @ of_texts.T, rows[: len(english)]))
    return max(_above_the_others(*each) for each in tables)


def _above_the_others(table: Array, columns: Array) -> float:
    others = (table.sum(axis=1) - table.diagonal()) / (len(table) - 1)
    gains = table[np.arange(len(table)), columns] - others
    return float(gains.mean() * np.sqrt(len(gains)) / (gains.std() + 0.01))
