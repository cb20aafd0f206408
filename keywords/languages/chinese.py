"""Chinese, simplified and traditional, from jieba."""

import functools
from operator import itemgetter

import numpy as np

from swkeys.keywords.analysis.records import (
    MODIFIER,
    MORPHEME,
    NO_START,
    NOUN,
    NUMBER,
    OTHER,
    STOP,
    Batch,
    from_code_points,
    to_code_points,
)
from swkeys.keywords.compiled import Array
from swkeys.keywords.languages.segmented import Segmented, part_at_spaces
from swkeys.keywords.languages.spaced import before
from swkeys.keywords.languages.word_lists import FILE
from swkeys.keywords.version import DATA

# The dictionary gives a word one part of speech, and most verbs are nouns as well.
_ROLES = {
    **dict.fromkeys(("nr", "nrt", "nrfg", "ns", "nt"), (NOUN, 95)),
    "nz": (NOUN, 100),
    "l": (NOUN, 90),  # a set phrase
    "n": (NOUN, 80),
    "j": (NOUN, 75),  # an abbreviation
    "x": (NOUN, 70),  # an unknown word
    "ng": (NOUN, 65),
    "vn": (NOUN, 60),
    "i": (NOUN, 55),  # an idiom
    "an": (NOUN, 50),
    "k": (NOUN, 45),  # a suffix
    "s": (NOUN, 40),  # a place
    "v": (NOUN, 20),
    "b": (MODIFIER, 15),
    "a": (MODIFIER, 10),
    "h": (MODIFIER, 5),  # a prefix
    **dict.fromkeys(("g", "vg", "ag", "tg", "zg", "q"), (NOUN, 25)),  # bound morphemes and measure words
    **dict.fromkeys(("m", "t", "vd", "ad"), (MODIFIER, 2)),
}
_MARKS = {tag: number + 1 for number, tag in enumerate(_ROLES)}
_OTHER_MARK = len(_ROLES) + 1
_VERB = _MARKS["v"] - 1


class _Marks(dict[str, int]):
    def __missing__(self, tag: str) -> int:
        self[tag] = _OTHER_MARK
        return _OTHER_MARK


class Chinese(Segmented):
    ranker = "zh"
    modules = ("rjieba",)
    parts_of_speech = dict(enumerate(_ROLES.values()))  # noqa: RUF012
    stop_words = (
        "进行 取得 采用 提出 具有 利用 通过 表明 得到 使用 实现 介绍 给出 存在 可能 能够 需要 应该 "
        "成为 认为 表示 包括 提供 获得 达到 发现 显示 说明 证明 探讨 讨论 阐述 论述 指出 结合 "
        "运用 提高 增加 降低 减少 建立 出现 产生 形成 导致 引起 作为 没有 本文 文章 结果 结论 "
        "目的 方面 不同 主要 重要 一定 较大 较好 良好 有效 明显 显著 相关 有关 相应 基础 时候 "
        "情况 记者 是 有 时 使 要 会 能 可 到 来 去 做 说 让 称 为 无 大 好 较 出 用 人 "
        "对 和 与 及 在 中 上 下 将 从 以 被 把 给 "
    )
    vague = (
        "方法 问题 研究 分析 影响 过程 特点 作用 条件 应用 内容 部分 意义 效果 方式 程度 因素 水平 工作 系统 "
        "关系 发展 变化 地区 原因 思考 观察 技术"
    )

    def __init__(self, code: str) -> None:
        super().__init__(code)
        self._marks = _Marks(_MARKS)

    def mark_morphemes(self, text: str, marks: Array) -> None:
        import rjieba

        tagged = rjieba.tag(_simplified(text))
        ends = np.fromiter(map(len, map(itemgetter(0), tagged)), np.intp, len(tagged)).cumsum()
        marks[ends - 1] = memoryview(bytes(map(self._marks.__getitem__, map(itemgetter(1), tagged))))

    def form_phrases(self, batch: Batch, parts_of_speech: Array) -> None:
        tokens = batch.tokens
        roles, word_of = tokens["role"], tokens["word"].astype(np.intp)
        stop_words = {*self.stop_words.split()}
        spellings = _simplified(from_code_points(batch.letters)).split("\n")[:-1]
        batch.words["traits"][np.array([word in stop_words for word in spellings], np.bool_)] |= STOP
        is_single = ((batch.words["length"] == 1) & (batch.words["makeup"] == MORPHEME))[word_of]
        is_counter = is_single & before((batch.words["makeup"] == NUMBER)[word_of], tokens)
        roles[is_counter | (batch.words["traits"] & STOP > 0)[word_of]] = OTHER
        tokens["bound"][is_single & (parts_of_speech == _VERB)] = NO_START
        # A word of three characters or more is seldom anything but a term.
        is_long = ((batch.words["length"] > 2) & (batch.words["makeup"] == MORPHEME))[word_of]
        tokens["nouniness"][is_long & (roles == NOUN)] = 100
        tokens["nouniness"][is_single] //= 2
        part_at_spaces(batch)


@functools.cache
def _simple_forms() -> Array:
    forms = np.arange(0x10000, dtype=np.uint32)
    with np.load(DATA / FILE) as stored:
        traditional, simplified = stored["zh.characters"]
    forms[traditional] = simplified
    return forms


def _simplified(text: str) -> str:
    """Character for character, since the segmenter's dictionary is in the simplified script."""
    return from_code_points(_simple_forms().take(to_code_points(text), mode="clip"))
