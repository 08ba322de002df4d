"""One tracked relation: its steps' graphs, and where each of them is detected."""

from dataclasses import dataclass
from itertools import dropwhile

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from coevo_spark.communities.on_driver import Size, driver_budget
from coevo_spark.communities.tracking import on_executors
from coevo_spark.communities.tracking.detection import Detected, Detector
from coevo_spark.communities.tracking.settings import TrackingSettings
from coevo_spark.communities.tracking.steps import (
    activity_edges,
    often_granted,
    state_edges,
    whole_steps,
)
from coevo_spark.engine.frames import digest, look_up
from coevo_spark.engine.machine import cores
from coevo_spark.engine.threads import map_in_parallel, stop_if_interrupted
from coevo_spark.errors import CoevoError
from coevo_spark.model.links import Links
from coevo_spark.pipeline.stage import fingerprint
from coevo_spark.store import parquet
from coevo_spark.store.schemas import arrow_schema
from coevo_spark.store.workspace import Workspace

_ENDS = "src_id string, dst_id string"
_EDGES_WORTH_EXECUTORS = 2_000_000  # below this, starting their Python workers costs more


@dataclass(frozen=True)
class StepGraph:
    period: int
    """The step's first."""
    previous: int | None
    """That of the step before it."""
    edges: int
    """With those of the step before it, which its noise is measured on."""
    fingerprint: str
    """Of all that decides what is detected."""


class TrackedRelation:
    def __init__(
        self, workspace: Workspace, settings: TrackingSettings, links: Links, relation: int
    ) -> None:
        self._workspace, self._settings, self._links = workspace, settings, links
        self._relation, self._file = relation, f"steps{relation}"
        self.info = links.timeline.relations[relation]
        self.steps = whole_steps(links.timeline, relation, settings.every, settings.window)
        self.why_static = links.timeline.recordings[relation].static
        self._detector = Detector(
            settings.method, settings.least_size, settings.seed, self.info.is_state
        )

    def write_graphs(self) -> list[StepGraph]:
        if not self.steps:
            return []
        engine, place = self._workspace.engine, self._workspace.place(self._file)
        for part in self._edges():
            engine.write(part, place, "period", working=True)
        sums = self._read().groupBy("period").agg(F.count("*"), digest("src_id", "dst_id"))
        found = {period: tuple(rest) for period, *rest in engine.collect(sums)}
        if self.info.has_snapshots:  # nothing is known of the time before the first list
            self.steps = list(dropwhile(lambda step: step[0] not in found, self.steps))
        periods = [since for since, _ in self.steps]
        graphs = []
        for previous, period in zip([None, *periods], periods, strict=False):
            both = [found.get(first, (0, "")) for first in (previous, period)]
            whole = fingerprint(self._detector, previous is None, both)
            graphs.append(StepGraph(period, previous, both[0][0] + both[1][0], whole))
        return graphs

    def detect(self, graphs: list[StepGraph]) -> tuple[dict[int, Detected], str]:
        """By each step's first period; and where that was done."""
        filled = [graph for graph in graphs if graph.edges]
        most = max((graph.edges for graph in filled), default=0)
        largest = Size(most // 2, most)
        found: dict[int, Detected] = {}
        try:
            if filled and self._takes_executors(sum(graph.edges for graph in filled), largest):
                previous = {graph.period: graph.previous for graph in filled}
                found = on_executors.detect_on_executors(
                    self._workspace, self._file, self._detector, self._read(), previous
                )
            rest = [graph for graph in graphs if graph.period not in found]
            at_once = min(cores(), driver_budget() // largest.bytes_needed(self._detector.method))
            here = map_in_parallel(self._on_driver, rest, max(1, at_once))
        except CoevoError as error:
            raise CoevoError(f"Tracking {self.info.name}: {error}") from None
        where = "distributed" if found else "driver"
        return found | {graph.period: one for graph, one in zip(rest, here, strict=True)}, where

    def _takes_executors(self, edges: int, largest: Size) -> bool:
        strategy, method = self._settings.strategy, self._detector.method
        if strategy == "distributed":
            return True
        fits = largest.fits_driver(method)
        is_open = strategy == "auto" and not self._workspace.engine.shares_our_disk
        is_worth = edges >= _EDGES_WORTH_EXECUTORS or not fits
        if is_open and is_worth and on_executors.executors_can_detect(self._workspace):
            return True
        if not fits:
            raise CoevoError(
                f"{largest.too_large('A step, with the one before it,', method)} In [tracking], "
                "raise min_links or shorten window. Or give the driver more memory, or run on a "
                "cluster whose executors have this package."
            )
        return False

    def _on_driver(self, graph: StepGraph) -> Detected:
        stop_if_interrupted()
        before = None if graph.previous is None else self._edges_on_driver(graph.previous)
        return self._detector.detect(self._edges_on_driver(graph.period), before)

    def _edges_on_driver(self, period: int) -> pa.Table:
        folder = self._workspace.place(self._file) / f"period={period}"
        return parquet.read(folder, _ENDS) if folder.files() else arrow_schema(_ENDS).empty_table()

    def _read(self) -> DataFrame:
        return self._workspace.engine.read(
            self._workspace.place(self._file), f"{_ENDS}, period int"
        )

    def _edges(self) -> list[DataFrame]:
        """In slices: period, src_id and dst_id, the lower id first."""
        links, relation, keys = self._links, self._relation, self._settings
        rows = links.spells(relation) if self.info.is_state else links.by_period(relation)
        # A slice must hold both directions of a pair.
        rows, parts = rows.withColumn("pair", F.expr("src ^ dst")), []
        for part in self._workspace.engine.slices(rows, "pair"):
            if not self.info.is_state:
                edges = activity_edges(part, keys.every, keys.window, keys.min_links)
            else:
                edges = state_edges(part, keys.every)
            if self.info.is_state and keys.min_links > 1:
                grants, periods = links.rows.of(relation), links.timeline.periods
                edges = often_granted(edges, grants, self.info, periods, keys.every, keys.min_links)
            for end in ("src", "dst"):
                edges = look_up(edges, links.rows.nodes().toDF(end, f"{end}_id"), end)
            parts.append(
                edges.selectExpr(
                    "least(src_id, dst_id) AS src_id",
                    "greatest(src_id, dst_id) AS dst_id",
                    f"CAST(step * {keys.every} AS INT) AS period",
                )
            )
        return parts
