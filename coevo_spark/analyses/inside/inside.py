"""One relation's links inside communities, with the scratch files on the way to its measures."""

from collections.abc import Iterable
from dataclasses import dataclass

from pyspark.sql import DataFrame

from coevo_spark.analyses.inside.communities import Communities
from coevo_spark.analyses.inside.internal_links import internal_links, net_changes
from coevo_spark.analyses.inside.overlap import live_columns, overlap, with_live
from coevo_spark.analyses.inside.series import internal_sums, series
from coevo_spark.engine.frames import look_up
from coevo_spark.model.links import Links
from coevo_spark.model.membership import Membership
from coevo_spark.store.workspace import Workspace

_PAIR = ["src", "dst"]


@dataclass
class Inside:
    """`write_pairs` and `write_ends` come first, then `write_sums`."""

    workspace: Workspace
    links: Links
    communities: Communities
    relation: int

    def __post_init__(self) -> None:
        self._timeline, self._members = self.links.timeline, self.communities.members[self.relation]
        self._info = self._timeline.relations[self.relation]
        self._states = [] if self._info.is_state else self._timeline.states

    def write_pairs(self) -> None:
        """Pairs are far fewer than their links, so communities are looked up once for each."""
        slices = self._with_members(self.links.by_period(self.relation), "src")
        likely = (members.likely_internal(rows) for members, rows in slices)
        pairs = self._write("pairs", likely, self._counts("src int, dst int"))
        schema = "src int, dst int, src_id string, dst_id string, id int"
        schema += ", since int, until int" if self._members.is_dated else ""
        slices = self._with_members(pairs, "src")
        self._write("shared", (members.shared(rows) for members, rows in slices), schema)

    def write_ends(self) -> None:
        slices = self._with_members(self.links.by_period(self.relation), "period")
        by_circle = (members.ends_by_circle(rows, self._info) for members, rows in slices)
        self._write("ends", by_circle, self._counts("circle int"))

    def write_sums(self) -> None:
        """For an activity, they also tell how many links each state runs along."""
        pairs, live = self._read("pairs"), []
        for state in self._states:
            pairs = with_live(self._timeline, pairs, self.relation, state, self.links.spells(state))
            live += live_columns(state)

        def sums(shared: DataFrame) -> DataFrame:
            inside = self._members.while_members(look_up(pairs, shared, _PAIR), self._info)
            return internal_sums(inside, live)

        carried = ["carried"] if self._members.is_dated else []
        schema = self._counts("id int, pairs long", *carried, *live)
        slices = self.workspace.engine.slices(self._read("shared"), "id")
        self._write("sums", map(sums, slices), schema)

    def series(self, state_signal: str) -> list[DataFrame]:
        """In slices."""
        members = self._members
        touching = members.for_each_community(self._read("ends"))
        inputs = (self.communities.sizes, self._read("sums"), touching)
        slices = zip(*(self.workspace.engine.slices(rows, "id") for rows in inputs), strict=True)
        return [
            series(
                self._timeline, self.relation, sizes, inside, around, state_signal, members.is_dated
            )
            for sizes, inside, around in slices
        ]

    def overlaps(self) -> list[DataFrame]:
        sizes, sums, is_dated = self.communities.sizes, self._read("sums"), self._members.is_dated
        if not self._states:
            return []
        return [overlap(self._timeline, self.relation, sizes, sums, is_dated)]

    def internal_links(self) -> DataFrame:
        # Of the two, only `pairs` shrinks with a slice by period.
        joined = look_up(self._read("shared"), self._read("pairs"), _PAIR)
        inside = self._members.while_members(joined, self._info)
        if self._members.is_dated and self._info.is_state:
            inside = net_changes(inside, len(self._timeline.periods))
        return internal_links(self._info, inside)

    def _counts(self, keys: str, *more: str) -> str:
        amounts = (f"{name} {self._timeline.exact_amount}" for name in ("links", *more))
        return ", ".join([keys, "period int", *amounts])

    def _with_members(self, rows: DataFrame, by: str) -> list[tuple[Membership, DataFrame]]:
        return self._members.slices(self.workspace.engine, rows, by)

    def _write(self, name: str, slices: Iterable[DataFrame], schema: str) -> DataFrame:
        return self.workspace.write_scratch(self._file(name), tuple(slices), schema)

    def _read(self, name: str) -> DataFrame:
        return self.workspace.read_scratch(self._file(name))

    def _file(self, name: str) -> str:
        return f"{'dated-' if self._members.is_dated else ''}{name}{self.relation}"
