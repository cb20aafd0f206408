"""When the poller sends a job for one shard.

One job is enough for any amount of work, since each worker passes it on while more is left. So the poller
sends another only when there is new work, when a pause has ended, or when the last one seems lost.
"""

from dataclasses import dataclass

from swkeys.ingest.claims.progress import Progress
from swkeys.ingest.claims.ranges import SeqRange

FIRST_RESEND, LAST_RESEND = 5.0, 30.0


@dataclass
class Wakeups:
    sent_at: float = 0
    _seen: Progress | None = None
    _quiet_since: float = 0
    _resend_after: float = 0

    def note(self, progress: Progress, now: float) -> bool:
        """Returns whether a worker has done anything since the last look."""
        if moved := progress != self._seen:
            self._seen, self._quiet_since, self._resend_after = progress, now, FIRST_RESEND
        return moved

    def is_due(self, progress: Progress, work: SeqRange, now: float) -> bool:
        if now < progress.not_before or not progress.unclaimed(work, now):
            return False
        arrived = progress.woken_at >= self.sent_at
        has_news = work[1] > progress.horizon or progress.not_before > self.sent_at
        return not self.sent_at or (arrived and has_news) or now - self._quiet_since >= self._resend_after

    def sent(self, now: float) -> None:
        if now - self._quiet_since >= self._resend_after:
            self._resend_after = min(self._resend_after * 2, LAST_RESEND)
        self.sent_at = self._quiet_since = now
