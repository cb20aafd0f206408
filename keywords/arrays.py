"""Exact types of arrays. A kernel whose parameters all have one is compiled ahead of its first call."""

from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]


class Of(NamedTuple):
    """What an array holds. It is contiguous."""

    dtype: DTypeLike
    dimensions: int = 1
    is_writable: bool = True


BoolArray = Annotated[Array, Of(np.bool_)]
Int8Array = Annotated[Array, Of(np.int8)]
Int32Array = Annotated[Array, Of(np.int32)]
Int64Array = Annotated[Array, Of(np.int64)]
UInt8Array = Annotated[Array, Of(np.uint8)]
UInt16Array = Annotated[Array, Of(np.uint16)]
UInt32Array = Annotated[Array, Of(np.uint32)]
UInt64Array = Annotated[Array, Of(np.uint64)]
Float32Array = Annotated[Array, Of(np.float32)]
Float64Array = Annotated[Array, Of(np.float64)]

Int8Table = Annotated[Array, Of(np.int8, 2)]
Int64Table = Annotated[Array, Of(np.int64, 2)]
Float32Table = Annotated[Array, Of(np.float32, 2)]

CodePoints = Annotated[Array, Of(np.uint32, is_writable=False)]
