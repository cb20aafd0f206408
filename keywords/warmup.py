"""Loads the kernels ahead of the first document."""

from swkeys.keywords.extractor import Extractor
from swkeys.keywords.options import Options

_ENGLISH = "Solar panels feed the grid. The grid feeds heat pumps. Solar panels and heat pumps are use-\nful."
_JAPANESE = "電気自動車の充電設備を整備する。"


def warm_up() -> None:
    """Compiles every kernel that is not cached yet. Call it before forking, so that it happens once."""
    for method in ("blend", "betweenness"):
        extractor = Extractor(Options(method=method, f0=1, protected=("heat pump",)))
        # Without the `ja` extra the second result is an error, and its kernels are never needed.
        extractor.extract_many([_ENGLISH, _JAPANESE])
    Extractor(Options(method="small-world", f0=1)).extract(_ENGLISH)
    Extractor(Options(method="pagerank")).extract(_ENGLISH)
