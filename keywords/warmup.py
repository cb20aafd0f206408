"""Loads the kernels ahead of the first document."""

import numpy as np

from swkeys.keywords.extractor import Extractor
from swkeys.keywords.options import Options

_ENGLISH = "Solar panels feed the grid. The grid feeds heat pumps. Solar panels and heat pumps are use-\nful."
_JAPANESE = "電気自動車の充電設備を整備する。"
_WORKING_BYTES = 20_000_000


def warm_up() -> None:
    """Compiles every kernel that is not cached yet. Call it before forking, so that it happens once."""
    # Once glibc has freed a block this large, it keeps a batch's memory for the next: a tenth less time.
    np.empty(_WORKING_BYTES, np.uint8)
    for method in ("blend", "betweenness"):
        extractor = Extractor(Options(method=method, f0=1, protected=("heat pump",)))
        # Without the `ja` extra the second result is an error, and its kernels are never needed.
        extractor.extract_many([_ENGLISH, _ENGLISH, _JAPANESE])
    Extractor(Options(method="small-world", f0=1)).extract(_ENGLISH)
    for method in ("pagerank", "keygraph"):
        Extractor(Options(method=method)).extract(_ENGLISH)
