"""The types that a kernel will be called with, read from its annotations."""

import inspect
from collections.abc import Callable
from itertools import product
from typing import Annotated, Any, Union, get_args, get_origin

import numpy as np


def example_calls(function: Callable[..., Any]) -> list[tuple[Any, ...]]:
    """Arguments of each combination of its types. There are none if a parameter's type is not exact."""
    parameters = inspect.signature(function).parameters.values()
    return list(product(*(_examples(parameter.annotation) for parameter in parameters)))


def _examples(annotation: Any) -> list[Any]:
    if annotation in (bool, int, float, bytes):
        return [annotation()]
    if get_origin(annotation) is Union:
        return [example for member in get_args(annotation) for example in _examples(member)]
    if get_origin(annotation) is Annotated:
        dtype, dimensions, is_writable = get_args(annotation)[1]
        array = np.zeros((2,) * dimensions, dtype)
        array.flags.writeable = is_writable
        return [array]
    if hasattr(annotation, "_fields"):  # a named tuple
        return [annotation(*fields) for fields in example_calls(annotation)]
    return []
