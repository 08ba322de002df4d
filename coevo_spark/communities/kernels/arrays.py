"""The types that kernels and their helpers are annotated with. `jit` reads them."""

from typing import Annotated, Any

import numpy as np

Int32s = Annotated[Any, "int32"]
Int64s = Annotated[Any, "int64"]
Float64s = Annotated[Any, "float64"]

NONE = -1  # in place of an index


def int32s(length: int, fill: int = 0) -> Int32s:
    # Zeroed pages cost no memory until they are written.
    return np.full(length, fill, np.int32) if fill else np.zeros(length, np.int32)


def int64s(length: int) -> Int64s:
    return np.zeros(length, np.int64)


def power_of_two_from(least: int) -> int:
    return 1 << max(least - 1, 0).bit_length()


def prefetch(array: Int32s, index: int) -> None:
    """Compiled, this asks the processor to load the item now, so that a later use need not wait."""
