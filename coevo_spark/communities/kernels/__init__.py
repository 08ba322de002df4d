"""Kernels: plain Python functions over arrays, which numba compiles and runs without the GIL.

A kernel takes integers, arrays and named tuples of those, and is annotated with the types in
`arrays`. It may call other plain functions from its own folder and from this one. Its caller
allocates every array, and no function returns one, which spares all counting of references.
"""

import threading
from collections.abc import Callable
from typing import Any, TypeVar

Kernel = TypeVar("Kernel", bound=Callable[..., Any])

_loaded: dict[Any, Any] = {}
_loading = threading.Lock()


def compiled(kernel: Kernel) -> Kernel:
    """The kernel as machine code. The first call imports numba, and loads or compiles it."""
    if kernel not in _loaded:
        with _loading:
            if kernel not in _loaded:
                from coevo_spark.communities.kernels.jit import load

                _loaded[kernel] = load(kernel)
    return _loaded[kernel]
