"""Keeps compiled and bundled code in the user's cache folder, if there is a usable one."""

import hashlib
import os
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

_DIGEST_BYTES = hashlib.sha256().digest_size


def read(name: str) -> bytes | None:
    """The code stored under this name, unless it is missing, damaged or another user's."""
    try:
        with (_folder() / name).open("rb") as file:
            if _is_another_users(os.fstat(file.fileno())):
                return None
            digest, code = file.read(_DIGEST_BYTES), file.read()
    except (OSError, RuntimeError):  # RuntimeError: the user has no home
        return None
    return code if hashlib.sha256(code).digest() == digest else None


def write(name: str, code: bytes) -> None:
    with suppress(OSError, RuntimeError):
        folder = _folder()
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Other processes may be reading or writing the same name.
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            draft = Path(scratch, name)
            draft.write_bytes(hashlib.sha256(code).digest() + code)
            draft.replace(folder / name)


def subfolder(name: str) -> Path | None:
    """A folder for a library's own cache files, unless it cannot be made or is another user's."""
    try:
        _folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        folder = _folder() / name
        folder.mkdir(mode=0o700, exist_ok=True)
        return None if _is_another_users(folder.stat()) else folder
    except (OSError, RuntimeError):
        return None


def _is_another_users(status: os.stat_result) -> bool:
    return hasattr(os, "geteuid") and status.st_uid not in (0, os.geteuid())


def _folder() -> Path:
    if chosen := os.environ.get("COEVO_CACHE_DIR"):
        return Path(chosen)
    if caches := os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA"):
        return Path(caches, "coevo-spark")
    return (
        Path.home() / ("Library/Caches" if sys.platform == "darwin" else ".cache") / "coevo-spark"
    )
