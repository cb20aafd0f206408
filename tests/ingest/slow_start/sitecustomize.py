"""On PYTHONPATH, makes a worker's first extraction process start as slowly as one that compiles."""

import os
import sys
import time
from pathlib import Path

if "swkeys.ingest.extraction.server" in sys.orig_argv and not (flag := Path(os.environ["STARTED"])).exists():
    flag.touch()
    time.sleep(10)
