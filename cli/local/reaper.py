"""A script that outlives its parent only to clean up after it, however the parent ended.

It reads JSON lines `[wanted, process group or folder]`. When its input closes, it kills the groups and
removes the folders that are still wanted.
"""

import json
import os
import shutil
import signal
import sys
import time
from contextlib import suppress


def main() -> None:
    leftovers: set[int | str] = set()
    for line in sys.stdin:
        wanted, leftover = json.loads(line)
        (leftovers.add if wanted else leftovers.discard)(leftover)
    groups = [leftover for leftover in leftovers if isinstance(leftover, int)]
    for group in groups:
        with suppress(ProcessLookupError):
            os.killpg(group, signal.SIGKILL)
    if groups:
        time.sleep(0.5)  # for their last writes
    for folder in leftovers:
        if isinstance(folder, str):
            shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    main()
