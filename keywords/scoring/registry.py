"""Every value of `--method`. A scorer's module loads when it is first used."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from swkeys.keywords.options import Options
    from swkeys.keywords.scoring.scorer import Scorer

_CLASSES = {
    "blend": "blend.scorer:Blend",
    "small-world": "papers:SmallWorld",
    "contribution": "papers:Contribution",
    "tf": "papers:Tf",
    "idf": "papers:Idf",
    "tf-idf": "papers:TfIdf",
    "keygraph": "papers:KeyGraph",
    "degree": "papers:Degree",
    "betweenness": "papers:Betweenness",
    "closeness": "papers:Closeness",
    "pagerank": "papers:PageRank",
    "pagerank-idf": "papers:PageRankIdf",
}
METHODS = tuple(_CLASSES)


def scorer_for(options: "Options") -> "Scorer":
    scorer: Scorer = resolve_name(f"{__package__}.{_CLASSES[options.method]}")(options)
    return scorer
