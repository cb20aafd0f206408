"""How far one lane has got on one shard, and who is working on which part of the rest.

Work is claimed here and not handed out in messages, so a lost, late or repeated message harms nothing.
"""

from collections.abc import Iterable

import msgspec

from swkeys.cluster.reading.feed import PageSize
from swkeys.cluster.state import Record
from swkeys.ingest.claims import ranges
from swkeys.ingest.claims.ranges import SeqRange

CLAIM_SECONDS = 15
_LONGEST_BACK_OFF = 15
# Forgetting that a span is done only has it read again.
_MOST_SPANS = 500


class Claim(msgspec.Struct):
    span: SeqRange
    expires: float


class Progress(Record, kw_only=True, tag="progress"):
    identity: str
    done: list[SeqRange] = msgspec.field(default_factory=list)
    claims: dict[str, Claim] = msgspec.field(default_factory=dict)
    horizon: int = -1
    """Searches see every change up to here."""
    woken_at: float = msgspec.field(default=0, name="chain")
    """The time of the newest wake-up that has arrived. Only its jobs are passed on, so repeats die out."""
    unrefreshed: bool = False
    """Whether searches may not see the latest tags yet."""
    page: PageSize = PageSize()
    not_before: float = 0
    errors: int = 0
    error: str | None = None
    refused_at: float = 0
    """When the error was last one that lasts until the index's owner changes something."""
    read: int = 0
    tagged: int = 0
    failed: int = 0

    def unfinished(self, whole: SeqRange) -> list[SeqRange]:
        return ranges.gaps(whole, self.done)

    def working(self, now: float) -> list[SeqRange]:
        return [claim.span for claim in self.claims.values() if claim.expires > now]

    def unclaimed(self, whole: SeqRange, now: float) -> list[SeqRange]:
        return ranges.gaps(whole, self.done + self.working(now))

    def batches_left(self, whole: SeqRange, now: float) -> float:
        return ranges.length(self.unclaimed(whole, now)) / self.page.width

    def claim(self, token: str, start: int, width: int, now: float) -> SeqRange | None:
        """Takes the next `width` unfinished numbers, with any finished ones between them."""
        if not (free := self.unclaimed((start, self.horizon), now)):
            return None
        after = upto = free[0][0]
        limit = min((other for other, _ in self.working(now) if other > after), default=self.horizon)
        for gap_after, gap_upto in free:
            if gap_after >= limit or width <= 0:
                break
            upto = min(gap_upto, gap_after + width)
            width -= upto - gap_after
        self.claims = {other: claim for other, claim in self.claims.items() if claim.expires > now}
        self.claims[token] = Claim((after, upto), now + CLAIM_SECONDS)
        return after, upto

    def add_done(self, finished: Iterable[SeqRange]) -> None:
        done = ranges.merged([*self.done, *finished])
        self.done = done[:1] + ranges.longest(done[1:], _MOST_SPANS)

    def back_off(self, error: str, refused: bool, now: float) -> None:
        self.errors += 1
        self.error, self.refused_at = error, now if refused else 0
        self.not_before = now + min(0.25 * 2 ** min(self.errors, 10), _LONGEST_BACK_OFF)
        self.page = PageSize(max(1, self.page.documents // 2), self.page.spread)


def cut_at(end: int, progress: Progress | None) -> Progress | None:
    """Forgets all beyond `end`, for a shard that may give those numbers out again."""
    if progress:
        progress.done = ranges.merged((after, min(upto, end)) for after, upto in progress.done)
        progress.horizon = min(progress.horizon, end)
    return progress


def progress_key(identity: str, lane: str, shard: int) -> str:
    return f"{identity}:{lane}:{shard}"
