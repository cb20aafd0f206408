"""What a worker and its extraction process say to each other."""

from collections.abc import Callable
from typing import Any, NamedTuple

from swkeys.cluster.inputs import Inputs


class Call(NamedTuple):
    """The worker's request to run `function(collection, argument)`."""

    function: Callable[[Any, Any], Any]
    argument: Any
    inputs: Inputs
    survey: tuple[int, str]
    seconds: float
    shared_work_key: str | None
    """Calls in a row that have the same are about the same texts, and share their analysis."""


class Question(NamedTuple):
    """The request of the process, which has no network, to call this method of the collection."""

    method: str
    arguments: tuple[Any, ...]


class Answer(NamedTuple):
    """The reply to a call or a question. The process also sends one when it has started."""

    value: Any = None
    error: str | None = None
    is_this_machines: bool = False
    """Whether the error lies with this machine, so that no document is to blame."""
