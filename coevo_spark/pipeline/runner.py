"""Runs each stage once its inputs are there, or takes it over from an earlier run."""

import logging
import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from typing import Any, get_type_hints

from pydantic import TypeAdapter

from coevo_spark.engine.engine import Engine, current_stage
from coevo_spark.engine.threads import map_in_parallel
from coevo_spark.errors import CoevoError
from coevo_spark.pipeline.earlier import EarlierStages, Record
from coevo_spark.pipeline.progress import Progress
from coevo_spark.pipeline.stage import EARLIER, Input, Stage, fingerprint
from coevo_spark.store import finishing
from coevo_spark.store.folder import ResultFolder
from coevo_spark.store.locations import Location
from coevo_spark.store.workspace import Workspace
from coevo_spark.study import Study

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Sources:
    frames: Mapping[str, Any]
    stamps: Any
    """Anything that changes whenever the input does."""


@dataclass(frozen=True)
class Output:
    workspace: Workspace
    facts: Any
    record: Record


class Runner:
    def __init__(
        self,
        study: Study,
        sources: Sources,
        folder: ResultFolder,
        engine: Engine,
        progress: Progress,
        resume: bool,
    ) -> None:
        self.study, self.folder, self.engine = study, folder, engine
        self._sources, self._progress = sources, progress
        self._earlier = EarlierStages(folder, resume)
        folder.claim()
        self.done: dict[str, Output] = {}
        self.seconds: dict[str, float] = {}
        self.reused: set[str] = set()
        self._locks: dict[Stage, threading.Lock] = defaultdict(threading.Lock)
        self._failure: BaseException | None = None

    def run(self, stages: Sequence[Stage]) -> None:
        """Finish these stages. Those that do not depend on one another run at the same time."""
        for stage in stages:
            if stage.prepare and not self._earlier.knows(stage.name):
                stage.prepare(self.engine, *self._settings(stage))
        # A stage without tables is of use only to a later one, which asks for it.
        map_in_parallel(self.output, [stage for stage in stages if stage.tables], len(stages))

    def output(self, stage: Stage, with_scratch: bool = False) -> Output:
        with self._locks[stage]:
            done = self.done.get(stage.name)
            if done and (done.workspace.has_scratch or not with_scratch):
                return done
            if self._failure:
                raise self._failure
            try:
                digest = self._fingerprint(stage)
                output = self._reuse(stage, digest, with_scratch) or self._compute(stage, digest)
            except Exception as error:
                self._failure = self._failure or error
                raise
            self.done[stage.name] = output
            return output

    def value(self, source: Input) -> Any:
        if source.stage is None:
            return source.open(
                self._earlier.result() if source is EARLIER else self._sources.frames
            )
        output = self.output(source.stage, source.needs_scratch)
        facts = source.part(output.facts) if source.part else output.facts
        return source.open(output.workspace, facts, *map(self.value, source.also))

    def can_reuse(self, stage: Stage) -> bool:
        place = stage.name, self._fingerprint(stage)
        return bool(self._earlier.unfinished(*place) or self._earlier.in_result(*place))

    def result_files(self) -> tuple[dict[str, Record], dict[str, Location]]:
        """The stages' records for run.json, and the new files by their names in the result.

        A stage of the folder's result that ran again only for its scratch files keeps its tables.
        """
        records: dict[str, Record] = {}
        new: dict[str, Location] = {}
        for name, output in self.done.items():
            in_result = self._earlier.in_result(name, output.record.fingerprint)
            records[name] = in_result or output.record
            if not in_result:
                new |= {file: output.workspace.results / file for file in output.record.file_bytes}
        return records, new

    @contextmanager
    def timed(self, name: str, title: str) -> Iterator[None]:
        started, token = time.perf_counter(), current_stage.set(name)
        log.info("%s: %s", name, title)
        try:
            with self._progress.stage(title):
                yield
        finally:
            current_stage.reset(token)
        self.seconds[name] = round(time.perf_counter() - started, 3)
        log.info("%s: done in %.2f s", name, self.seconds[name])

    @contextmanager
    def tidied_on_failure(self) -> Iterator[None]:
        """After a failure, only the finished stages stay on disk."""
        try:
            yield
        except Exception:
            with suppress(OSError, CoevoError):
                self._drop_unfinished()
            raise

    def _settings(self, stage: Stage) -> list[Any]:
        return [stage.settings(self.study)] if stage.settings else []

    def _fingerprint(self, stage: Stage) -> str:
        inputs = [self._input_fingerprint(source) for source in stage.inputs]
        return fingerprint(stage.name, self._settings(stage), inputs)

    def _input_fingerprint(self, source: Input) -> Any:
        if source.stage is None:
            return None if source is EARLIER else self._sources.stamps
        if source.part:
            own = fingerprint(source.part(self.output(source.stage).facts))
        else:
            own = self._fingerprint(source.stage)
        return [own, *map(self._input_fingerprint, source.also)]

    def _reuse(self, stage: Stage, digest: str, with_scratch: bool) -> Output | None:
        if unfinished := self._earlier.unfinished(stage.name, digest):
            run, record = unfinished
            workspace = self._workspace(stage, run)
        elif not with_scratch and (in_result := self._earlier.in_result(stage.name, digest)):
            record, workspace = in_result, Workspace(self.engine, self.folder.root, None, ())
        else:
            return None
        workspace.tables, workspace.scratch = record.tables, record.scratch
        self.reused.add(stage.name)
        self.seconds[stage.name] = 0.0
        self._progress.reused(stage.title)
        log.info("%s: reused", stage.name)
        return Output(workspace, _facts_type(stage).validate_python(record.facts), record)

    def _compute(self, stage: Stage, digest: str) -> Output:
        inputs = map_in_parallel(self.value, stage.inputs)
        workspace = self._workspace(stage, self.folder.run_id)
        with self.timed(stage.name, stage.title):
            facts = stage.compute(workspace, *self._settings(stage), *inputs)
        # A stage that has nothing to say about a table leaves it empty.
        for table in stage.tables:
            if table.name not in workspace.tables:
                workspace.write_table(table.name, [])
        self.reused.discard(stage.name)
        self.folder.check_claim()
        noted = _facts_type(stage).dump_python(facts, mode="json")
        record = Record(
            digest, workspace.tables, workspace.scratch, noted, workspace.result_files()
        )
        self._earlier.mark(stage.name, record)
        return Output(workspace, facts, record)

    def _workspace(self, stage: Stage, run: str) -> Workspace:
        place = self.folder.work / f"{run}/{stage.name}"
        return Workspace(self.engine, place / "results", place / "scratch", stage.tables)

    def _drop_unfinished(self) -> None:
        if finishing.is_under_way(self.folder):
            return
        for name in self.folder.own.entries().keys() - self.done.keys():
            (self.folder.own / name).delete()
        self.folder.check_claim()
        if not self._earlier.has_markers():
            self.folder.clear_work()


@cache
def _facts_type(stage: Stage) -> TypeAdapter[Any]:
    return TypeAdapter(get_type_hints(stage.compute)["return"])
