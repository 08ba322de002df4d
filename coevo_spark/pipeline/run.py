"""The order of the stages."""

import os
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

from coevo_spark.analyses.events import find_events
from coevo_spark.analyses.inside import measure_communities
from coevo_spark.analyses.leads import find_leads
from coevo_spark.analyses.network import measure_network
from coevo_spark.analyses.series import refuse_too_many_series, series_rows
from coevo_spark.analyses.trends import measure_trends
from coevo_spark.communities.detect import detect, require_strategy
from coevo_spark.communities.detection_graphs import build_graphs
from coevo_spark.communities.methods import methods_of
from coevo_spark.engine.choice import choose
from coevo_spark.engine.failures import explained
from coevo_spark.engine.threads import in_background, in_parallel
from coevo_spark.errors import CoevoError
from coevo_spark.model.links import Links
from coevo_spark.model.sets import Sets
from coevo_spark.pipeline import fingerprints
from coevo_spark.pipeline.progress import Progress
from coevo_spark.reading.sources import is_spark_frame
from coevo_spark.reading.stage import input_stamps, read, require_sources
from coevo_spark.report.library import vega_script
from coevo_spark.result import Result
from coevo_spark.store import publishing
from coevo_spark.store.finished import REPORT_FILE, StoredRun
from coevo_spark.store.folder import locked
from coevo_spark.store.locations import Location
from coevo_spark.store.probe import require_shared
from coevo_spark.store.record import describe_run
from coevo_spark.store.stages import Stages
from coevo_spark.store.workspace import Workspace
from coevo_spark.study import Study


def run(
    study: Study | str | os.PathLike[str],
    out: str | os.PathLike[str],
    spark: Any = None,
    frames: Mapping[str, Any] | None = None,
    *,
    overwrite: bool = False,
    resume: bool = False,
    report: bool = True,
    progress: Progress | None = None,
) -> Result:
    """Run a study, and store its results in the folder `out`.

    `spark` is the session to run on; it is neither changed nor stopped. Without one, the running
    session is used, or else the embedded engine. `frames` holds Spark or pandas DataFrames that
    take the place of the paths of the relations or groups that they are named after.
    """
    with Run.open(study, out, spark, frames, overwrite, resume, report, progress) as current:
        current.analyse()
        return current.finish()


class Run:
    """One run in its locked folder."""

    def __init__(
        self,
        study: Study,
        frames: Mapping[str, Any],
        stages: Stages,
        stamps: list[Any],
        report: bool,
    ) -> None:
        self.study, self.stages, self._report = study, stages, report
        self._is_ready = False
        key = fingerprints.of_reading(study, stamps)
        self.read = partial(stages.run, "read", key, lambda it: read(it, study, frames))

    @classmethod
    @contextmanager
    def open(
        cls,
        study: Study | str | os.PathLike[str],
        out: str | os.PathLike[str] | Location,
        spark: Any = None,
        frames: Mapping[str, Any] | None = None,
        overwrite: bool = False,
        resume: bool = False,
        report: bool = True,
        progress: Progress | None = None,
    ) -> Iterator["Run"]:
        """All that can be refused without work is refused here."""
        frames = dict(frames or {})
        engine = choose(spark or _session_of(frames))
        study = study if isinstance(study, Study) else Study.from_toml(engine.locate(study))
        require_sources(study, frames)
        # Frames and tables cannot show that they are unchanged, so they are always read.
        stamps = input_stamps(engine, study, frames) or [uuid.uuid4()]
        root = engine.locate(out)
        with explained(root), locked(root) as folder:
            was_finished = folder.finished()
            publishing.finish_interrupted(folder)
            if was_finished and not (overwrite or resume):
                raise CoevoError(
                    f"{root} holds a finished run. Choose another --out, replace the run with "
                    "--overwrite, or bring it up to date with --resume."
                )
            folder.refuse_foreign_files(report)
            with Stages.open(folder, engine, progress or Progress(), resume) as stages:
                require_shared(engine, folder.own / "probe", root)
                yield cls(study, frames, stages, stamps, report)

    def prepare(self) -> tuple[Links, Workspace]:
        """Read the logs and build the detection graphs."""
        read = self.read(with_files=True)
        links = Links(self.study, read)
        if "graphs" not in self.stages.done:
            self.stages.engine.fit_to(links.count)
        graphs = self.stages.run(
            "graphs", self._key("graphs"), lambda it: build_graphs(it, links), True
        )
        return links, graphs

    def detect(self) -> Workspace:
        self._get_ready_to_detect()
        return self.stages.run(
            "detect", self._key("detect"), lambda it: detect(it, *self.prepare())
        )

    def has_communities(self) -> bool:
        return self.stages.has("detect", self._key("detect"))

    def analyse(self) -> None:
        stages = self.stages
        self._get_ready_to_detect()
        if self._report:
            in_background(vega_script)
        # A finished run has no working files left, and these three stages need them.
        needs_links = not all(
            stages.has(it, self._key(it)) for it in ("detect", "network", "measure")
        )
        if needs_links:
            self.prepare()
        read = self.read()
        links = Links(self.study, read)

        def detect_within_limits() -> Workspace:
            refuse_too_many_series(found := self.detect(), links)
            return found

        found, network = in_parallel(
            detect_within_limits,
            lambda: stages.run(
                "network",
                self._key("network"),
                lambda it: measure_network(it, *self.prepare()),
                needs_links,
            ),
        )
        stages.engine.fit_to(max(links.count, series_rows(found, links)))
        measure = stages.run(
            "measure",
            self._key("measure"),
            lambda it: measure_communities(it, links, found, network),
        )
        sets = Sets(found)
        last = {
            "lead_lag": lambda it: find_leads(it, links, sets, measure, read.facts["times"]),
            "events": lambda it: find_events(it, links, sets, measure),
            "trends": lambda it: measure_trends(it, links.periods, measure),
        }
        in_parallel(
            *(partial(stages.run, name, self._key(name), step) for name, step in last.items())
        )

    def finish(self) -> Result:
        """Draw the report, and put the results in place. run.json comes last."""
        stages = self.stages
        new, keep = stages.files_to_publish()
        if self._report:
            new[REPORT_FILE] = stages.folder.own / REPORT_FILE
            with stages.timed("report"):
                from coevo_spark.report.page import render

                stored = StoredRun(describe_run(self.study, stages), stages.table_folders())
                new[REPORT_FILE].write_bytes(render(stored).encode())
        publishing.publish(stages.folder, new, keep, describe_run(self.study, stages))
        return Result(stages.folder.root, stages.engine)

    def _get_ready_to_detect(self) -> None:
        """Before the logs are read, unless there may be communities to reuse."""
        if self._is_ready or self.stages.knows("detect"):
            return
        settings, self._is_ready = self.study.communities, True
        require_strategy(self.stages.engine, settings)
        for method in methods_of(settings):
            in_background(method.load_kernels)

    def _key(self, stage: str) -> str:
        return fingerprints.of_analysis(self.study, self.read().facts)[stage]


def _session_of(frames: Mapping[str, Any]) -> Any:
    return next((frame.sparkSession for frame in frames.values() if is_spark_frame(frame)), None)
