"""The corpora in the data folder."""

from pathlib import Path
from typing import Any

from swkeys.cli.inputs import Inputs

ENGLISH_SETS = ("semeval2010", "inspec", "kpcrowd", "kdd", "fao30", "citeulike180")


def rows_of(path: Path) -> list[dict[str, Any]]:
    return [entry.fields for entry in Inputs([path])]


def texts_of(data: Path, name: str) -> list[str]:
    return [row["text"] for row in rows_of(next(data.glob(f"*/{name}.jsonl")))]
