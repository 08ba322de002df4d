"""A finished run, as the driver reads it."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from coevo_spark.errors import CoevoError
from coevo_spark.store import parquet
from coevo_spark.store.locations import Location
from coevo_spark.store.schemas import FORMAT

RUN_FILE = "run.json"
REPORT_FILE = "report.html"
WORK_FOLDER = "_coevo_work"


@dataclass(frozen=True)
class StoredRun:
    info: dict[str, Any]
    """What run.json holds."""
    folders: dict[str, Location]
    """Where each table is."""
    root: Location | None = None
    """The finished folder; None while the tables are still on their way there."""

    @classmethod
    def open(cls, folder: Location) -> "StoredRun":
        info = read_info(folder)
        if info is None and (folder / WORK_FOLDER).is_folder():
            raise CoevoError(
                f"The run in {folder} is unfinished: it has no {RUN_FILE}. "
                "Finish it with coevo run --resume."
            )
        if info is None:
            raise CoevoError(f"{folder} holds no finished run: it has no {RUN_FILE} from coevo.")
        if info["format"] > FORMAT:
            raise CoevoError(f"{folder} was written by a later coevo-spark; upgrade to open it.")
        return cls(info, {name: folder / f"tables/{name}" for name in info["tables"]}, folder)

    def read(self, name: str, columns: list[str] | None = None, where: Any = None) -> pa.Table:
        """A table, or the part of it that the pyarrow expression `where` selects."""
        return parquet.read(self.folder_of(name), self.info["tables"][name], columns, where)

    def folder_of(self, name: str) -> Location:
        """Refuses a table that is no longer the one that `info` describes."""
        if name not in self.folders:
            near = get_close_matches(str(name), self.folders, n=1)
            hint = f"Did you mean {near[0]!r}? " if near else ""
            names = ", ".join(sorted(self.folders))
            raise CoevoError(f"This result has no table {name!r}. {hint}It has {names}.")
        folder = self.folders[name]
        if self.root is None:
            return folder
        if (read_info(self.root) or {}).get("run") != self.info["run"]:
            raise CoevoError(f"The run in {self.root} has been replaced. Load it again.")
        for file, fault in self._faults(name):
            raise CoevoError(
                f"{folder / file} {fault}, so the table {name} is not as the run left it. "
                "Mend that, or run with --resume."
            )
        return folder

    def _faults(self, name: str) -> Iterator[tuple[str, str]]:
        folder, start = self.folders[name], f"tables/{name}/"
        written = {file[len(start) :] for file in self.info["files"] if file.startswith(start)}
        sizes = folder.file_bytes()
        for file in sorted(written ^ set(parquet.data_files(folder))):
            yield file, "is gone" if file in written else "is not ours"
        noted: dict[str, int] = {}
        for record in self.info["stages"].values():
            noted |= record.get("file_bytes", {})
        for file in sorted(written):
            if start + file in noted:
                is_whole = sizes[file] == noted[start + file]
            else:  # a folder from 0.1 has no sizes, but a cut file has lost its footer
                is_whole = _has_footer(folder / file)
            if not is_whole:
                yield file, "has changed"


def _has_footer(file: Location) -> bool:
    try:
        pq.read_metadata(file.path, filesystem=file.filesystem)
    except (pa.ArrowInvalid, OSError):
        return False
    return True


def read_info(folder: Location) -> dict[str, Any] | None:
    """The folder's run.json, or None if there is none that a run finished writing."""
    info = read_json(folder / RUN_FILE)
    return info if isinstance(info, dict) and {"format", "tables"} <= info.keys() else None


def read_json(file: Location) -> Any:
    try:
        return json.loads(file.read_bytes()) if file.is_file() else None
    except (FileNotFoundError, ValueError):
        return None
