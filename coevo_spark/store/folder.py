"""The result folder: who may write to it, and which of its files are ours."""

import fcntl
import json
import os
import uuid
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from coevo_spark.engine.threads import map_in_parallel
from coevo_spark.errors import CoevoError
from coevo_spark.store.finished import REPORT_FILE, RUN_FILE, WORK_FOLDER, read_info, read_json
from coevo_spark.store.locations import Location
from coevo_spark.store.schemas import Table

# Lists the files that runs wrote. Nothing else outside the working folder is ever deleted.
LEDGER = ".coevo-files"
_SUBFOLDERS = ("tables", "summary")


class ResultFolder:
    def __init__(self, root: Location) -> None:
        self.root = root
        self.work = root / WORK_FOLDER
        self.run_id = uuid.uuid4().hex[:12]
        self.own = self.work / self.run_id
        """Each run works apart, so that a run that lost the folder cannot damage another."""

    def finished(self) -> dict[str, Any] | None:
        return read_info(self.root)

    def written(self) -> set[str]:
        # The ledger outlasts run.json, and run.json outlasts a copy that drops hidden files.
        names = [*(read_json(self.root / LEDGER) or ()), *(self.finished() or {}).get("files", ())]
        return {name for name in names if not {"", ".."} & set(name.split("/"))}

    def file_bytes(self) -> dict[str, int]:
        """The size of each file among the tables and summaries."""
        return {
            f"{subfolder}/{name}": size
            for subfolder in _SUBFOLDERS
            for name, size in (self.root / subfolder).file_bytes().items()
        }

    def present(self) -> set[str]:
        """All that is where results go, ours or not."""
        return self.file_bytes().keys() | {
            name
            for name in self.root.entries()
            if not (name in _SUBFOLDERS and (self.root / name).is_folder())
        }

    def refuse_foreign_files(self, tables: Collection[Table], with_report: bool) -> None:
        """Stop where the results would replace, or mix with, files that no run wrote."""
        names = {RUN_FILE, *_SUBFOLDERS, *([REPORT_FILE] if with_report else [])}
        names |= {f"summary/{table.name}.csv" for table in tables if table.is_summary}
        names |= {f"tables/{table.name}" for table in tables}
        folders = tuple(f"tables/{table.name}/" for table in tables)
        present = {
            name
            for name in self.present()
            if name in names or (name.startswith(folders) and name.endswith(".parquet"))
        }
        if foreign := sorted(present - self.written()):
            raise CoevoError(
                f"{self.root / foreign[0]} is in the way, and no run in this folder wrote it. "
                "Move it, or choose another --out."
            )

    def claim(self) -> None:
        (self.work / "owner").write_bytes(json.dumps(self.run_id).encode())

    def check_claim(self) -> None:
        """Object stores have no locks. There the later run wins, and the earlier one stops."""
        if read_json(self.work / "owner") != self.run_id:
            raise CoevoError(f"Another run has taken over {self.root}. Choose another --out.")

    def replace_report(self, page: bytes) -> None:
        self.record(self.written() | {REPORT_FILE})
        (self.own / REPORT_FILE).write_bytes(page)
        (self.own / REPORT_FILE).move_to(self.root / REPORT_FILE)
        self.own.delete()
        self.work.delete_if_empty()

    def clear_work(self, but: Iterable[str] = ()) -> None:
        """Delete all in the working folder `but` what is named."""
        for name in self.work.entries().keys() - set(but):
            (self.work / name).delete()
        self.work.delete_if_empty()

    def record(self, names: set[str]) -> None:
        (self.own / "ledger").write_bytes(json.dumps(sorted(names), indent=0).encode())
        (self.own / "ledger").move_to(self.root / LEDGER)

    def delete(self, names: set[str]) -> None:
        map_in_parallel(lambda name: (self.root / name).delete(), names & self.present())
        for folder in sorted({os.path.dirname(name) for name in names} - {""}, reverse=True):
            (self.root / folder).delete_if_empty()


@contextmanager
def locked(root: Location) -> Iterator[ResultFolder]:
    """The folder, made if need be. On a disk it is locked until the process ends or leaves it."""
    try:
        root.make_folder()
    except OSError as error:
        raise CoevoError(f"Cannot make the folder {root}: {error}. Choose another --out.") from None
    if root.uri:
        yield ResultFolder(root)
        return
    descriptor = os.open(root.path, os.O_RDONLY)
    try:
        _lock(descriptor, root)
        yield ResultFolder(root)
    finally:
        os.close(descriptor)


def _lock(descriptor: int, root: Location) -> None:
    with suppress(OSError):  # mounted cloud storage has no locks; `claim` guards it
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise CoevoError(
                f"Another run is writing to {root}. Wait for it, or choose another --out."
            ) from None
