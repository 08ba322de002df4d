"""Runs stages, or takes them over from an earlier run that had the same inputs."""

import hashlib
import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from coevo_spark import __version__
from coevo_spark.engine.engine import Engine, current_stage
from coevo_spark.errors import CoevoError
from coevo_spark.pipeline.progress import Progress
from coevo_spark.store import parquet, publishing
from coevo_spark.store.finished import read_json
from coevo_spark.store.folder import ResultFolder
from coevo_spark.store.locations import Location
from coevo_spark.store.workspace import Workspace


def fingerprint(*inputs: Any) -> str:
    text = json.dumps([__version__, *inputs], default=str)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


class Stages:
    def __init__(
        self, folder: ResultFolder, engine: Engine, progress: Progress, resume: bool
    ) -> None:
        self.folder, self.engine, self._progress = folder, engine, progress
        self._markers = folder.work / "stages"
        self._published = self._whole_published_stages() if resume else {}
        names = self._markers.entries() if resume else ()
        marks = {name: read_json(self._markers / name) for name in names}
        self._marked = {
            name: mark
            for name, mark in marks.items()
            if mark and mark["bytes"] == _bytes_in(folder.work / f"{mark['run']}/{name}")
        }
        runs = {mark["run"] for mark in self._marked.values()}
        folder.clear_work(but={"stages", *runs} if resume else ())
        folder.claim()
        self.done: dict[str, Workspace] = {}
        self.records: dict[str, dict[str, Any]] = {}
        self.seconds: dict[str, float] = {}
        self.reused: set[str] = set()

    @classmethod
    @contextmanager
    def open(
        cls, folder: ResultFolder, engine: Engine, progress: Progress, resume: bool
    ) -> Iterator["Stages"]:
        """After a failure, only the finished stages stay on disk."""
        stages = cls(folder, engine, progress, resume)
        try:
            yield stages
        except Exception:
            with suppress(OSError, CoevoError):
                stages._drop_unfinished()
            raise

    def knows(self, name: str) -> bool:
        """Whether an earlier run has left this stage, for whatever inputs."""
        return name in self._marked or name in self._published

    def has(self, name: str, key: str) -> bool:
        return self._earlier(name, key, with_files=False) is not None

    def run(
        self, name: str, key: str, compute: Callable[[Workspace], None], with_files: bool = False
    ) -> Workspace:
        """`key` is the fingerprint of the stage's inputs. `with_files` asks for working files."""
        if (done := self.done.get(name)) and (done.working or not with_files):
            return done
        if record := self._earlier(name, key, with_files):
            stage = self._stage(name, record.get("run"))
            stage.tables, stage.files, stage.facts = (record[part] for part in _PARTS)
            self.reused.add(name)
            self.seconds[name] = 0.0
            self._progress.reused(name)
        else:
            stage = self._compute(name, key, compute)
        self.done[name], self.records[name] = stage, _record(key, stage)
        return stage

    def files_to_publish(self) -> tuple[dict[str, Location], set[str]]:
        """The new result files by their final names, and the old ones that stay."""
        new: dict[str, Location] = {}
        keep, written = set(), self.folder.written()
        for stage in self.done.values():
            if stage.working is None:
                keep |= _files_of(stage.tables, written)
                continue
            summaries = [f"summary/{name}" for name in (stage.public / "summary").files()]
            tables = [f"tables/{name}" for name in parquet.data_files(stage.public / "tables")]
            new |= {name: stage.public / name for name in (*summaries, *tables)}
        return new, keep

    def table_folders(self) -> dict[str, Location]:
        return {
            name: it.public / f"tables/{name}" for it in self.done.values() for name in it.tables
        }

    @contextmanager
    def timed(self, name: str) -> Iterator[None]:
        started = time.perf_counter()
        token = current_stage.set(name)
        try:
            with self._progress.stage(name):
                yield
        finally:
            current_stage.reset(token)
        self.seconds[name] = round(time.perf_counter() - started, 3)

    def _drop_unfinished(self) -> None:
        if publishing.is_under_way(self.folder):
            return
        for name in self.folder.own.entries().keys() - self.done.keys():
            (self.folder.own / name).delete()
        self.folder.check_claim()
        if not self._markers.entries():
            self.folder.clear_work()

    def _compute(self, name: str, key: str, compute: Callable[[Workspace], None]) -> Workspace:
        stage = self._stage(name, self.folder.run_id)
        with self.timed(name):
            compute(stage)
        self.reused.discard(name)
        self.folder.check_claim()
        marker = _record(key, stage) | {
            "run": self.folder.run_id,
            "bytes": _bytes_in(self.folder.own / name),
        }
        (self._markers / name).write_bytes(json.dumps(marker).encode())
        return stage

    def _stage(self, name: str, run: str | None) -> Workspace:
        if run is None:
            return Workspace(self.engine, self.folder.root, None)
        place = self.folder.work / f"{run}/{name}"
        return Workspace(self.engine, place / "public", place / "files")

    def _earlier(self, name: str, key: str, with_files: bool) -> dict[str, Any] | None:
        records = (self._marked.get(name), None if with_files else self._published.get(name))
        return next((record for record in records if record and record["key"] == key), None)

    def _whole_published_stages(self) -> dict[str, Any]:
        stages = (self.folder.finished() or {}).get("stages", {})
        written, present = self.folder.written(), self.folder.present()
        return {
            name: record
            for name, record in stages.items()
            if _files_of(record["tables"], written) <= present
        }


_PARTS = ("tables", "files", "facts")


def _bytes_in(folder: Location) -> int:
    """Tells whether a stage's files are all still there."""
    return sum(it.size for it in folder.entries(recursive=True).values() if it.is_file)


def _record(key: str, stage: Workspace) -> dict[str, Any]:
    return {"key": key} | {part: getattr(stage, part) for part in _PARTS}


def _files_of(tables: dict[str, str], names: set[str]) -> set[str]:
    starts = tuple(start for name in tables for start in (f"tables/{name}/", f"summary/{name}."))
    return {name for name in names if name.startswith(starts)}
