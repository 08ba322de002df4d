"""The stage `measure`."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

from pyspark.sql import DataFrame

from coevo_spark.analyses.inside.internal_links import internal_links
from coevo_spark.analyses.inside.overlap import live_columns, overlap, with_live
from coevo_spark.analyses.inside.series import internal_sums, series
from coevo_spark.communities.detect import COMMUNITIES, FoundCommunities
from coevo_spark.engine.engine import Engine
from coevo_spark.engine.frames import union
from coevo_spark.engine.hints import arranged
from coevo_spark.engine.threads import in_parallel, map_in_parallel
from coevo_spark.errors import CoevoError
from coevo_spark.model.links import LINKS, Links
from coevo_spark.model.membership import MEMBER_NODES, Membership, member_nodes
from coevo_spark.model.timeline import Timeline
from coevo_spark.pipeline.stage import Input, stage
from coevo_spark.store.schemas import COMMUNITY_KEYS, Table
from coevo_spark.store.workspace import Workspace

_TABLES = (
    Table(
        "internal_links",
        f"{COMMUNITY_KEYS}, relation string, period int, src string, dst string",
        "links AMOUNT",
        partition="period",
    ),
    Table(
        "series",
        f"{COMMUNITY_KEYS}, relation string, period int",
        "internal AMOUNT, internal_pairs long, peripheral AMOUNT, connectivity double, "
        "ratio double, signal AMOUNT, new_pairs long, size_group string",
    ),
    Table(
        "overlap",
        f"{COMMUNITY_KEYS}, activity string, state string, period int",
        "links AMOUNT, directed double, undirected double, size_group string",
    ),
)
_SHARED = "src int, dst int, src_id string, dst_id string, id int"


@stage(
    "measure",
    "measuring communities",
    inputs=[LINKS, COMMUNITIES],
    settings=lambda study: study.events.state_signal,
    tables=_TABLES,
)
def measure(workspace: Workspace, state_signal: str, links: Links, found: FoundCommunities) -> None:
    timeline, engine, amount = links.timeline, workspace.engine, links.timeline.amount
    if not found.sets.names:
        for table in _TABLES:
            workspace.write_table(table.name, [], amount)
        return
    _fit_engine(engine, timeline, sum(found.sets.counts))
    nodes = member_nodes(found.members(), links.rows.nodes())
    members = Membership(workspace.write_scratch("members", nodes, MEMBER_NODES))
    communities = found.communities()
    relations = [_Inside(workspace, links, members, index) for index in range(len(timeline.names))]

    def write_internal_links() -> None:
        parts = engine.slices(union(inside.internal_links() for inside in relations), "period")
        rows = tuple(found.sets.with_names(arranged(part, "period", "id")) for part in parts)
        workspace.write_table("internal_links", rows, amount)

    def write_series_and_overlap() -> None:
        sums = map_in_parallel(_Inside.write_sums, relations)
        parts = [inside.series(communities, state_signal) for inside in relations]
        curves = tuple(map(union, zip(*parts, strict=True)))
        overlaps = [
            overlap(timeline, activity, state, communities, sums[activity])
            for activity, state in product(timeline.activities, timeline.states)
        ]
        in_parallel(
            lambda: workspace.write_table("series", curves, amount),
            lambda: workspace.write_table("overlap", union(overlaps) if overlaps else [], amount),
        )

    in_parallel(*(step for inside in relations for step in (inside.write_pairs, inside.write_ends)))
    in_parallel(write_internal_links, write_series_and_overlap)


SERIES = Input(measure, lambda workspace, _: workspace.read_table("series"))
OVERLAP = Input(measure, lambda workspace, _: workspace.read_table("overlap"))


def _fit_engine(engine: Engine, timeline: Timeline, communities: int) -> None:
    relations, periods = len(timeline.relations), len(timeline.periods)
    rows = communities * relations * periods
    if (limit := engine.max_series_rows) and rows > limit:
        raise CoevoError(
            f"{communities:,} communities, {relations} relations and {periods:,} periods make "
            f"{rows:,} rows of series; the embedded engine's limit is {limit:,}. Set a longer "
            "period, raise the lowest of size_groups, or run on a cluster."
        )
    engine.fit_to(rows)


@dataclass(frozen=True)
class _Inside:
    """One relation's scratch files. `write_pairs` and `write_ends` come first."""

    workspace: Workspace
    links: Links
    members: Membership
    relation: int

    def write_pairs(self) -> None:
        """Pairs are far fewer than their links, so communities are looked up once for each."""
        rows, schema = self.links.by_period(self.relation), self._counts("src int, dst int")
        pairs = self._write("pairs", self.members.likely_internal, rows, "src", schema)
        self._write("shared", self.members.shared, pairs, "src", _SHARED)

    def write_ends(self) -> None:
        rows, schema = self.links.by_period(self.relation), self._counts("circle int")
        self._write("ends", self.members.ends_by_circle, rows, "period", schema)

    def write_sums(self) -> DataFrame:
        """For an activity, they also tell how many links each state runs along."""
        timeline, pairs, live = self.links.timeline, self._read("pairs"), []
        for state in timeline.states if self.relation in timeline.activities else ():
            pairs = with_live(timeline, pairs, self.relation, state, self.links.spells(state))
            live += live_columns(state)
        schema = self._counts("id int, pairs long", *live)
        shared = self._read("shared")
        return self._write(
            "sums", lambda part: internal_sums(pairs, part, live), shared, "id", schema
        )

    def series(self, communities: DataFrame, state_signal: str) -> list[DataFrame]:
        """In slices. It needs `write_sums`."""
        touching = self.members.for_each_community(self._read("ends"))
        inputs = (communities, self._read("sums"), touching)
        slices = zip(*(self.workspace.engine.slices(rows, "id") for rows in inputs), strict=True)
        return [
            series(self.links.timeline, self.relation, units, inside, around, state_signal)
            for units, inside, around in slices
        ]

    def internal_links(self) -> DataFrame:
        info = self.links.timeline.relations[self.relation]
        return internal_links(info, self._read("pairs"), self._read("shared"))

    def _counts(self, keys: str, *more: str) -> str:
        amounts = (f"{name} {self.links.timeline.exact_amount}" for name in ("links", *more))
        return ", ".join([keys, "period int", *amounts])

    def _write(
        self, name: str, step: Callable[[DataFrame], DataFrame], rows: DataFrame, by: str, ddl: str
    ) -> DataFrame:
        """What the step makes of each slice of the rows."""
        parts = tuple(map(step, self.workspace.engine.slices(rows, by)))
        return self.workspace.write_scratch(f"{name}{self.relation}", parts, ddl)

    def _read(self, name: str) -> DataFrame:
        return self.workspace.read_scratch(f"{name}{self.relation}")
