"""One run of teaching: what it would cost, the rounds of asking, and what a later run needs to know."""

from collections.abc import Callable
from functools import cached_property
from statistics import fmean

from swkeys.cluster.teaching import Lesson, hash_of, mark_of
from swkeys.errors import SwkeysError
from swkeys.keywords.fitting.model.run import LEAST_DOCUMENTS
from swkeys.teaching.answers import Answers, Task
from swkeys.teaching.asking import Asker, Spending
from swkeys.teaching.endpoint import Chat, Messages
from swkeys.teaching.prompts import Question, tokens_for
from swkeys.teaching.sampling import Rounds
from swkeys.teaching.sources import MOST_DOCUMENTS, Source, digest_of
from swkeys.teaching.suggestions import KNOWN_TAGS_TOKENS, Suggestions
from swkeys.teaching.texts import Text, texts_of, vectors_of
from swkeys.teaching.weakness import require_sound_answers, require_useful, require_variety

_LOOKED_AT, _LOOKED_AT_FOR_EACH_READ = 5000, 3
_UNSURE_SHARE, _MARGIN = 0.25, 0.9
_ESTIMATED_FROM, _EARLY_CHECK, _LATER_CHECK, _SEVERAL = 100, 40, 200, 3


class Teaching:
    """Making one reads the documents and the journal, and sends nothing."""

    def __init__(self, source: Source, task: Task) -> None:
        self.source, self.task, former = source, task, source.lesson()
        purpose = former.purpose if former and task.purpose is None else task.purpose
        self._question = Question(purpose or "", task.vocabulary)
        self._asked = digest_of(self._question.purpose, task.vocabulary is not None)
        self.texts, self._seen_share = _looked_at(source, task)
        self._vectors = vectors_of(self.texts)
        former = former if former and former.question == self._asked else None
        self.answers = Answers(source, task, self._asked, self.texts, former)
        wanted = task.documents or len(self.texts)
        self._rounds = Rounds(self.texts, self._vectors, self.answers, wanted, former)
        self.count = self._rounds.count
        """How many documents this run sends."""

    def first_request(self) -> Messages:
        """Returns it for a dry run, which can't go on to `ask`."""
        return self._request_for(self._rounds.take()[0])

    @cached_property
    def estimate(self) -> int:
        """Returns about how many tokens the `count` documents will take."""
        if not self.count:
            return 0
        candidates = self._rounds.candidates()
        requests = map(self._request_for, candidates[:: len(candidates) // _ESTIMATED_FROM + 1])
        yet_to_come = 0 if self.answers or self.task.vocabulary else KNOWN_TAGS_TOKENS
        return round(self.count * (fmean(map(tokens_for, requests)) + yet_to_come))

    def ask(self, chat: Chat, spending: Spending, parallel: int, show: Callable[[str | None], None]) -> None:
        """Has the teacher read `count` documents. `show` is called often, and told the reason for a pause."""

        def keep(text: Text, tags: list[str] | None) -> None:
            self._suggestions.add(text, tags or [])
            self.answers.add(text, tags)

        def watch(note: str | None) -> None:
            show(note)
            if spending.answered == _EARLY_CHECK:
                self._require_sense()
            if spending.answered == _LATER_CHECK and self._rounds.has_no_choice:  # so no round checks it
                require_useful(*self.answers.digested()[-2:], self._question)

        asker = Asker(chat, self._question, self._request_for, keep, spending, parallel)
        with self.answers.forgetting_the_worthless():
            while self._rounds.left and not spending.is_over_budget:
                if self._rounds.needs_student():
                    show(f"Learning from {len(self.answers):,} answers, to find where it is least sure")
                    require_useful(*self.answers.digested()[-2:], self._question)
                asker.ask(self._rounds.take(), watch)
            # A weak teacher's unusable replies are asked for again, and second tries use the budget up.
            if spending.skipped >= _SEVERAL and not spending.answered:
                asked = len(self.answers) + self.count - spending.skipped
                require_sound_answers(self.answers.usable(), asked, self._question)

    def require_useful_answers(self, *, for_a_model: bool) -> None:
        usable, (*_, tagged, student) = self.answers.usable(), self.answers.digested()
        with self.answers.forgetting_the_worthless():
            self._require_sense()
            if not usable or (for_a_model and not student):
                raise SwkeysError(
                    f"The teacher has tagged {len(tagged)} documents, and learning needs {LEAST_DOCUMENTS}. "
                    "Run this again, with a larger --documents or --budget."
                )
            require_useful(tagged, student, self._question)

    def lesson(self) -> Lesson:
        """Returns what a later run, and `status`, need to tell which documents are new and uncertain."""
        _, too_common, _, student = self.answers.digested()
        usual = student.sureness_as_if_new() if student else []
        # Well below the quartile, which is as sure as can be where most documents have one certain tag.
        cut = _MARGIN * sorted(usual)[int(_UNSURE_SHARE * len(usual))] if usual else 0
        return Lesson(
            purpose=self._question.purpose,
            question=self._asked,
            basis=self.answers.basis(),
            tags=student.taught_tags if student else frozenset(),
            too_common=self.answers.were_too_common | {*map(hash_of, too_common)},
            unsure_at=cut,
            unsure_share=fmean(sure <= cut for sure in usual) if usual else _UNSURE_SHARE,
            seen=frozenset(mark_of(text.key) for text in self.texts),
            seen_share=self._seen_share,
        )

    def _require_sense(self) -> None:
        """Makes the checks that need few answers and no student."""
        usable = self.answers.usable()
        require_variety([*usable.values()], self._question)
        require_sound_answers(usable, len(self.answers), self._question)

    def _request_for(self, text: Text) -> Messages:
        return self._question.about(text, self._suggestions.for_text(text))

    @cached_property
    def _suggestions(self) -> Suggestions:
        suggestions = Suggestions(self.texts, self._vectors, self.task.vocabulary)
        for text, tags in self.answers.digested().tagged:
            suggestions.add(text, tags)
        return suggestions


def _looked_at(source: Source, task: Task) -> tuple[list[Text], float]:
    """Returns the texts to choose among, and what part of the collection they are."""
    most = max(_LOOKED_AT, _LOOKED_AT_FOR_EACH_READ * task.documents) if task.documents else MOST_DOCUMENTS
    documents, share = source.sample(most)
    if not task.documents and share < 1:
        raise SwkeysError(
            f"--documents all is for up to {MOST_DOCUMENTS:,} documents and 400 MB. Give a number instead."
        )
    texts = texts_of(documents, task.options)
    if len(texts) < (LEAST_DOCUMENTS if task.documents else 1):
        raise SwkeysError(
            f"There are {len(texts)} distinct documents with text that swkeys reads, and learning needs "
            f"{LEAST_DOCUMENTS}. Give more, or check which fields hold the text."
        )
    return texts, share
