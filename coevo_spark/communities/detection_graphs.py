"""The stage `graphs`: for each relation, the undirected graph in which communities are sought."""

from dataclasses import dataclass
from datetime import datetime

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from coevo_spark.communities.on_driver import Size
from coevo_spark.engine.frames import ends, look_up, union, unordered
from coevo_spark.engine.hints import in_many_groups
from coevo_spark.engine.threads import in_parallel, map_in_parallel
from coevo_spark.model.relations import RelationInfo
from coevo_spark.model.rows import KeptRows
from coevo_spark.model.spells import spells
from coevo_spark.model.window import dates_in_elapsed_time
from coevo_spark.pipeline.stage import Input, stage
from coevo_spark.reading.stage import ROWS
from coevo_spark.store import parquet
from coevo_spark.store.schemas import Table
from coevo_spark.store.workspace import Workspace
from coevo_spark.study import Study
from coevo_spark.timeline.clock import Clock
from coevo_spark.timeline.periods import Periods

DETECTION_GRAPHS = Table("detection_graphs", "relation string, src string, dst string", "")
# Keys hold for one run only, so they stay out of the table. GraphFrames needs them as longs.
_KEYS = "src long, dst long"
EDGES = f"{_KEYS}, src_id string, dst_id string"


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


def _with_ids(pairs: DataFrame, rows: KeptRows) -> DataFrame:
    for end in ("src", "dst"):
        pairs = look_up(rows.nodes().toDF(end, f"{end}_id"), pairs, end)
    return pairs


@stage(
    "graphs",
    "building detection graphs",
    inputs=[ROWS],
    settings=_settings,
    tables=[DETECTION_GRAPHS],
)
def build_graphs(
    workspace: Workspace, settings: list[GraphSettings], rows: KeptRows
) -> list[DetectionGraph]:
    for name, keys in zip(rows.facts.names, settings, strict=True):
        if rows.facts.is_elapsed and keys.detect_at is not None:
            raise dates_in_elapsed_time(name, "its detect_at is a date")

    def write_keys(index: int) -> DataFrame:
        relation, keys = rows.facts.relations[index], settings[index]
        instant = rows.facts.window[1] if keys.detect_at is None else keys.detect_at

        def edges_of(counted: DataFrame) -> DataFrame:
            edges = strong_pairs(counted, keys.min_links)
            if relation.can_end:
                live = live_pairs(rows.of(index), relation, instant)
                edges = edges.join(live, ["src", "dst"], "left_semi")
            return edges

        counted = counted_links(rows.of(index), relation, keys.detect_at)
        parts = tuple(map(edges_of, workspace.engine.slices(counted, "src")))
        return workspace.write_scratch(f"edges{index}", parts, _KEYS)

    indices = range(len(settings))
    edges = map_in_parallel(write_keys, indices)
    table = workspace.engine.unions(
        _with_ids(pairs, rows).select(
            F.lit(name).alias("relation"),
            F.least("src_id", "dst_id").alias("src"),
            F.greatest("src_id", "dst_id").alias("dst"),
        )
        for name, pairs in zip(rows.facts.names, edges, strict=True)
    )
    both_ends = union(
        ends(pairs, f"{index} AS relation") for index, pairs in zip(indices, edges, strict=True)
    )
    degrees = both_ends.groupBy("relation", "key").count().groupBy("relation")
    counts, _ = in_parallel(
        lambda: workspace.engine.collect(degrees.agg(F.count("*"), F.sum("count"))),
        lambda: workspace.write_table(DETECTION_GRAPHS.name, table),
    )
    sizes = {index: Size(nodes, degree_sum // 2) for index, nodes, degree_sum in counts}
    return [
        DetectionGraph(index, keys.detect, keys.min_links, sizes.get(index, Size(0, 0)))
        for index, keys in enumerate(settings)
    ]


class Graphs:
    """Each relation's detection graph."""

    def __init__(self, workspace: Workspace, graphs: list[DetectionGraph], rows: KeptRows) -> None:
        self._workspace, self.all, self._rows = workspace, graphs, rows
        self.bases = [graph for graph in graphs if graph.is_basis]

    def keys(self, graph: DetectionGraph) -> DataFrame:
        """src and dst of each edge."""
        return self._workspace.read_scratch(f"edges{graph.relation}")

    def ids(self, relations: list[str]) -> DataFrame:
        """relation, src_id and dst_id of each edge."""
        table = self._workspace.read_table(DETECTION_GRAPHS.name)
        own = table.where(F.col("relation").isin(relations))
        return own.selectExpr("relation", "src AS src_id", "dst AS dst_id")

    def edges(self, graph: DetectionGraph) -> DataFrame:
        """Both the keys and the ids, at the cost of two joins."""
        return _with_ids(self.keys(graph), self._rows).select("src", "dst", "src_id", "dst_id")

    def ids_on_driver(self, graph: DetectionGraph) -> pa.Table:
        folder = self._workspace.table_folder(DETECTION_GRAPHS.name)
        own = pc.field("relation") == self._rows.facts.names[graph.relation]
        edges = parquet.read(folder, DETECTION_GRAPHS.schema(), ["src", "dst"], own)
        return edges.rename_columns(["src_id", "dst_id"])


GRAPHS = Input(build_graphs, Graphs, needs_scratch=True, also=[ROWS])
