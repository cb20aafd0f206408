"""The version of everything that decides tags, so that stored ones are checked again after an upgrade."""

import functools
import hashlib
from pathlib import Path

_PACKAGE = Path(__file__).parent
DATA = _PACKAGE / "data"
_ONLY_REPORT = ("curation.py", "evaluation.py", "explaining.py", "warmup.py")


@functools.cache
def model_version() -> str:
    """A hash of the code and the data files of extraction."""
    hashed = hashlib.blake2b(digest_size=8)
    paths = [*_PACKAGE.rglob("*.py"), *DATA.iterdir()]
    for path in sorted(path for path in paths if path.name not in _ONLY_REPORT and path.suffix != ".md"):
        hashed.update(path.read_bytes())
    return hashed.hexdigest()
