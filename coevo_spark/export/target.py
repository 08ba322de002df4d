"""The file that an export writes. It appears whole or not at all."""

import os
import uuid
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from coevo_spark.errors import CoevoError
from coevo_spark.store.finished import StoredRun


class Target:
    def __init__(
        self,
        to: str | os.PathLike[str],
        endings: Collection[str],
        stored: StoredRun,
        overwrite: bool,
    ) -> None:
        """Refuses all that can be refused before any work."""
        if "://" in os.fspath(to):
            raise CoevoError(f"Cannot export to {to}. Give a file on this machine.")
        given = Path(to).expanduser()
        self.ending, self.path = given.suffix.lower(), given.resolve()
        self._overwrite = overwrite
        if self.ending not in endings:
            *others, last = endings
            raise CoevoError(
                f"The file's ending chooses the format, so {str(to)!r} must end in "
                f"{', '.join(others)} or {last}."
            )
        if _belongs_to_run(self.path, stored):
            raise CoevoError(f"{self.path} is among the run's own files. Export to another folder.")
        self._require_room()

    @contextmanager
    def written(self) -> Iterator[Path]:
        """Gives a path to write to, which then takes the target's place."""
        draft = self.path.with_name(f".coevo-{uuid.uuid4().hex[:12]}.part")
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            draft.touch()
            yield draft
            self._require_room()
            draft.replace(self.path)
        except OSError as error:
            raise CoevoError(f"Cannot write {self.path}: {error.strerror or error}.") from None
        finally:
            with suppress(OSError):
                draft.unlink()

    def _require_room(self) -> None:
        if os.path.isdir(self.path):
            raise CoevoError(f"{self.path} is a folder. Give the name of a file.")
        if os.path.exists(self.path) and not self._overwrite:
            raise CoevoError(f"{self.path} exists. Choose another name, or use --overwrite.")


def _belongs_to_run(path: Path, stored: StoredRun) -> bool:
    """A file added to a table's folder would spoil the table."""
    if stored.root is None or stored.root.uri:
        return False
    root = Path(stored.root.path)
    return any(path.is_relative_to((root / own).resolve()) for own in ("tables", "summary"))
