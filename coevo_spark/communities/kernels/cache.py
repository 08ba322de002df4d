"""The cache that numba's `cache=True` uses, placed in the user's cache folder.

The bare option writes beside the source unless numba is configured for the whole process, finds
no place for some zipped installs, and misses a change to a helper in another file.
"""

import hashlib
import sys
from contextlib import suppress
from functools import cache
from importlib import resources
from typing import Any

from numba.core import caching

from coevo_spark.store import user_cache


@cache
def _source_digest(module: str) -> str:
    """Covers the module's folder and this one, which hold all that a kernel may call."""
    digest = hashlib.sha256()
    for package in (__package__, sys.modules[module].__package__):
        for file in sorted(resources.files(str(package)).iterdir(), key=lambda file: file.name):
            if file.name.endswith((".py", ".pyc")):
                digest.update(file.read_bytes())
    return digest.hexdigest()[:20]


class _Locator(caching._CacheLocator):
    def get_cache_path(self) -> str:
        return str(user_cache.subfolder("kernels"))

    def get_source_stamp(self) -> int:
        return 0  # the digest is in the files' names

    def get_disambiguator(self) -> str:
        return ""


class _Files(caching.CompileResultCacheImpl):
    """Each version of the source has files of its own, so that two installs can share a folder."""

    def __init__(self, kernel: Any) -> None:
        self._locator = _Locator()
        name = f"{kernel.__name__}-{_source_digest(kernel.__module__)}"
        self._filename_base = f"{name}.{sys.implementation.cache_tag}"


class KernelCache(caching.FunctionCache):
    """Without a usable folder it holds nothing, and each process compiles."""

    _impl_class = _Files

    def __init__(self, kernel: Any) -> None:
        super().__init__(kernel)
        if user_cache.subfolder("kernels") is None:
            self.disable()

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Skips setting up numba's compiler, which takes longer than importing numba."""
        try:
            return self._load_overload(sig, target_context)
        except Exception:  # a damaged pickle can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # the folder is read-only or full
            super().save_overload(sig, data)
