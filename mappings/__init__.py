"""The JSON that we install: `tags` in users' indices, and `state` for our own index."""

import json
from importlib.resources import files
from typing import Any, Literal


def load(name: Literal["tags", "state"]) -> dict[str, Any]:
    loaded: dict[str, Any] = json.loads((files(__name__) / f"{name}.json").read_bytes())
    return loaded
