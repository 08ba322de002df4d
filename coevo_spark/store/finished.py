"""A finished run, as the driver reads it."""

import json
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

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
        folder, start = self.folders[name], f"tables/{name}/"
        if self.root is None:
            return folder
        if (read_info(self.root) or {}).get("run") != self.info["run"]:
            raise CoevoError(f"The run in {self.root} has been replaced. Load it again.")
        written = {it.removeprefix(start) for it in self.info["files"] if it.startswith(start)}
        if differing := sorted(written ^ set(parquet.data_files(folder))):
            raise CoevoError(
                f"{folder / differing[0]} is {'gone' if differing[0] in written else 'not ours'}, "
                f"so the table {name} is not as the run left it. Mend that, or run with --resume."
            )
        return folder


def read_info(folder: Location) -> dict[str, Any] | None:
    """The folder's run.json, or None if there is none that a run finished writing."""
    info = read_json(folder / RUN_FILE)
    return info if isinstance(info, dict) and {"format", "tables"} <= info.keys() else None


def read_json(file: Location) -> Any:
    try:
        return json.loads(file.read_bytes()) if file.is_file() else None
    except (FileNotFoundError, ValueError):
        return None
