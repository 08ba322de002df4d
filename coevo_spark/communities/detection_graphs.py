"""The stage `graphs`: for each relation, the undirected graph in which communities are sought."""

from dataclasses import dataclass
from datetime import datetime

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from coevo_spark.communities.on_driver import Size
from coevo_spark.engine.frames import ends, look_up, unordered
from coevo_spark.engine.hints import in_many_groups
from coevo_spark.engine.threads import map_in_parallel
from coevo_spark.model.relations import RelationInfo
from coevo_spark.model.rows import KeptRows
from coevo_spark.model.spells import spells
from coevo_spark.pipeline.stage import Input, stage
from coevo_spark.reading.stage import ROWS
from coevo_spark.reading.window import dates_in_elapsed_time
from coevo_spark.store.workspace import Workspace
from coevo_spark.study import Study
from coevo_spark.timeline.clock import Clock
from coevo_spark.timeline.periods import Periods

# GraphFrames needs long keys.
EDGES = "src long, dst long, src_id string, dst_id string"


@dataclass(frozen=True)
class GraphSettings:
    detect: bool
    min_links: int
    detect_at: int | None


@dataclass(frozen=True)
class DetectionGraph:
    relation: int
    is_basis: bool
    """Whether communities are sought in it. Otherwise it only judges those of others."""
    min_links: int
    size: Size


def counted_links(rows: DataFrame, relation: RelationInfo, before: int | None) -> DataFrame:
    """src, dst, links: the rows that count towards min_links, with both directions one pair."""
    if before is not None:
        rows = rows.where(f"time < {before}L")
    return unordered(rows.where("NOT revokes") if relation.has_actions else rows, "links")


def strong_pairs(counted: DataFrame, min_links: int) -> DataFrame:
    pairs = in_many_groups(counted, "src", "dst").agg(F.sum("links").alias("links"))
    return pairs.where(f"links >= {min_links}").drop("links")


def live_pairs(rows: DataFrame, state: RelationInfo, instant: int) -> DataFrame:
    # In a window of no periods that starts at that instant, the initial stock is what is live.
    return unordered(spells(rows, state, Periods([instant], [])))


def _settings(study: Study) -> list[GraphSettings]:
    def instant(moment: datetime | None) -> int | None:
        return Clock(study.timezone).instant(moment) if moment else None

    return [
        GraphSettings(relation.detect, relation.min_links or 1, instant(relation.detect_at))
        for relation in study.relations.values()
    ]


@stage("graphs", "building detection graphs", inputs=[ROWS], settings=_settings)
def build_graphs(
    workspace: Workspace, settings: list[GraphSettings], rows: KeptRows
) -> list[DetectionGraph]:
    for name, keys in zip(rows.facts.names, settings, strict=True):
        if rows.facts.is_elapsed and keys.detect_at is not None:
            raise dates_in_elapsed_time(name, "its detect_at is a date")

    def build(index: int) -> DetectionGraph:
        relation, keys = rows.facts.relations[index], settings[index]
        instant = rows.facts.window[1] if keys.detect_at is None else keys.detect_at

        def edges_of(counted: DataFrame) -> DataFrame:
            edges = strong_pairs(counted, keys.min_links)
            if relation.can_end:
                live = live_pairs(rows.of(index), relation, instant)
                edges = edges.join(live, ["src", "dst"], "left_semi")
            for end in ("src", "dst"):
                edges = look_up(rows.nodes().toDF(end, f"{end}_id"), edges, end)
            return edges

        counted = counted_links(rows.of(index), relation, keys.detect_at)
        parts = tuple(map(edges_of, workspace.engine.slices(counted, "src")))
        degrees = (
            ends(workspace.write_scratch(f"edges{index}", parts, EDGES)).groupBy("key").count()
        )
        nodes, degree_sum = workspace.engine.collect(degrees.agg(F.count("*"), F.sum("count")))[0]
        return DetectionGraph(
            index, keys.detect, keys.min_links, Size(nodes, (degree_sum or 0) // 2)
        )

    return map_in_parallel(build, range(len(settings)))


class Graphs:
    """Each relation's detection graph."""

    def __init__(self, workspace: Workspace, graphs: list[DetectionGraph]) -> None:
        self._workspace, self.all = workspace, graphs
        self.bases = [graph for graph in graphs if graph.is_basis]

    def edges(self, graph: DetectionGraph) -> DataFrame:
        return self._workspace.read_scratch(f"edges{graph.relation}")

    def ids_on_driver(self, graph: DetectionGraph) -> pa.Table:
        """src_id and dst_id of each edge."""
        name = f"edges{graph.relation}"
        return self._workspace.read_scratch_on_driver(name, ["src_id", "dst_id"])


GRAPHS = Input(build_graphs, Graphs, needs_scratch=True)
