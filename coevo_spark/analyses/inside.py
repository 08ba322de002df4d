"""The stage `measure`: the links inside each community, its series and its overlaps."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from coevo_spark.analyses.network import changes_of, spells_of
from coevo_spark.analyses.overlap import live_columns, overlap, with_live
from coevo_spark.analyses.series import series
from coevo_spark.engine.frames import look_up, union
from coevo_spark.engine.hints import arranged, in_many_groups
from coevo_spark.engine.threads import in_parallel, map_in_parallel
from coevo_spark.model.links import Links
from coevo_spark.model.membership import Membership
from coevo_spark.model.sets import Sets
from coevo_spark.store.workspace import Workspace

_Step = Callable[[DataFrame], DataFrame]

_PAIR = ["src", "dst"]
_SHARED = "src int, dst int, src_id string, dst_id string, id int"


def measure_communities(
    workspace: Workspace, links: Links, detect: Workspace, network: Workspace
) -> None:
    sets, engine = Sets(detect), workspace.engine
    if not sets.names:
        for name in ("internal_links", "series", "overlap"):
            workspace.write_table(name, [], links.amount)
        return
    members = Membership.keep(workspace, sets.with_id(detect.read_table("members")), links.nodes())
    communities = sets.with_id(detect.read_table("communities"))
    relations = [_Inside(workspace, links, network, members, at) for at in range(len(links.names))]

    def store_internal_links() -> None:
        parts = engine.slices(union(it.internal_links() for it in relations), "period")
        rows = tuple(sets.with_names(arranged(part, "period", "id")) for part in parts)
        workspace.write_table("internal_links", rows, links.amount)

    def store_series_and_overlap() -> None:
        sums = map_in_parallel(_Inside.keep_sums, relations)
        parts = [it.series(communities) for it in relations]
        curves = tuple(map(union, zip(*parts, strict=True)))
        overlaps = [
            overlap(links, activity, state, communities, sums[activity])
            for activity, state in product(links.activities, links.states)
        ]
        in_parallel(
            lambda: workspace.write_table("series", curves, links.amount),
            lambda: workspace.write_table(
                "overlap", union(overlaps) if overlaps else [], links.amount
            ),
        )

    in_parallel(*(step for it in relations for step in (it.keep_pairs, it.keep_ends)))
    in_parallel(store_internal_links, store_series_and_overlap)


@dataclass(frozen=True)
class _Inside:
    """What one relation has inside the communities. `keep_pairs` and `keep_ends` come first."""

    workspace: Workspace
    links: Links
    network: Workspace
    members: Membership
    at: int

    def keep_pairs(self) -> None:
        """Pairs are far fewer than their links, so communities are looked up once for each."""
        members, schema = self.members, self._counts("src int, dst int")
        pairs = self._keep("pairs", members.likely_internal, self._changes(), "src", schema)
        self._keep("shared", members.shared, pairs, "src", _SHARED)

    def keep_ends(self) -> None:
        schema = self._counts("circle int")
        self._keep("ends", self.members.ends_by_circle, self._changes(), "period", schema)

    def keep_sums(self) -> DataFrame:
        """id, period, links, pairs; and for an activity, how many links each state runs along."""
        pairs, live = self._kept("pairs"), []
        for state in self.links.states if self.at in self.links.activities else ():
            pairs = with_live(self.links, pairs, self.at, state, spells_of(self.network, state))
            live += live_columns(state)

        def summed(shared: DataFrame) -> DataFrame:
            return in_many_groups(look_up(pairs, shared, _PAIR), "id", "period").agg(
                F.expr("sum(CAST(links > 0 AS INT)) AS pairs"),
                *(F.sum(name).alias(name) for name in ("links", *live)),
            )

        schema = self._counts("id int, pairs long", *live)
        return self._keep("sums", summed, self._kept("shared"), "id", schema)

    def series(self, communities: DataFrame) -> list[DataFrame]:
        """In slices. It needs `keep_sums`."""
        inputs = (
            communities,
            self._kept("sums"),
            self.members.for_each_community(self._kept("ends")),
        )
        slices = zip(*(self.workspace.engine.slices(it, "id") for it in inputs), strict=True)
        return [series(self.links, self.at, *parts) for parts in slices]

    def internal_links(self) -> DataFrame:
        src, dst = "src_id", "dst_id"
        if not self.links.relations[self.at].directed:
            src, dst = "least(src_id, dst_id)", "greatest(src_id, dst_id)"
        # Of the two, only `pairs` shrinks with a slice by period.
        rows = look_up(self._kept("shared"), self._kept("pairs"), _PAIR)
        named = rows.selectExpr("id", "period", f"{src} AS src", f"{dst} AS dst", "links")
        return named.withColumn("relation", F.lit(self.links.names[self.at]))

    def _counts(self, keys: str, *more: str) -> str:
        amounts = (f"{name} {self.links.exact_amount}" for name in ("links", *more))
        return ", ".join([keys, "period int", *amounts])

    def _changes(self) -> DataFrame:
        return changes_of(self.links, self.network, self.at)

    def _keep(self, name: str, step: _Step, rows: DataFrame, by: str, schema: str) -> DataFrame:
        """What the step makes of each slice of the rows."""
        parts = tuple(map(step, self.workspace.engine.slices(rows, by)))
        return self.workspace.write_scratch(f"{name}{self.at}", parts, schema)

    def _kept(self, name: str) -> DataFrame:
        return self.workspace.read_scratch(f"{name}{self.at}")
