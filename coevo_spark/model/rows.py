"""The rows that reading has kept. Nodes are integer keys from here on."""

from dataclasses import dataclass, field

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from coevo_spark.engine.frames import look_up
from coevo_spark.model.relations import RelationInfo, Relations
from coevo_spark.model.snapshots import spells_file
from coevo_spark.model.spells import spells
from coevo_spark.reading.logs import rows_file
from coevo_spark.reading.nodes import all_nodes
from coevo_spark.reading.people import ATTRIBUTES_FILE
from coevo_spark.reading.rows import LINK, kept_rows
from coevo_spark.store.workspace import Workspace
from coevo_spark.timeline.periods import Periods, Span


@dataclass(frozen=True)
class RowFacts(Relations):
    """These do not change with the length of a period, nor with the order of the rows."""

    groups: list[str]
    counts: dict[str, dict[str, int]]
    """The row accounts, by source."""
    window: Span
    is_elapsed: bool
    digests: list[str]
    memberships: dict[str, RelationInfo] = field(default_factory=dict)
    """For each source of dated groups: how a membership ends, as if it were a state's link."""
    attributes: dict[str, str] = field(default_factory=dict)
    """By name, in the study's order: "category" or "number"."""

    @property
    def dated_groups(self) -> list[str]:
        return list(self.memberships)

    @property
    def links(self) -> int:
        return sum(self.counts[name]["kept"] for name in self.names)


class KeptRows:
    def __init__(self, workspace: Workspace, facts: RowFacts) -> None:
        self._workspace, self.facts = workspace, facts
        workspace.engine.fit_to(facts.links)

    def of(self, relation: int) -> DataFrame:
        """src, dst, time, links; and until or revokes if the relation has them."""
        info = self.facts.relations[relation]
        rows, counts = self._rows(relation, info), self.facts.counts[info.name]
        if counts["kept"] < counts["read"]:
            rows = kept_rows(rows, info.is_state, self.facts.window)
        if info.has_weights:
            rows = rows.where("links > 0")
        links = F.col("links") if info.has_weights else F.lit(1)
        return rows.withColumn("links", links.cast(self.facts.exact_amount))

    def given_members(self, name: str) -> DataFrame:
        """label, node: the members of the user's groups."""
        rows = self._rows(len(self.facts.relations) + self.facts.groups.index(name))
        members = rows.where(f"status = {LINK}").select("label", "key").distinct()
        return look_up(self.nodes(), members, "key").drop("key")

    def given_stays(self, name: str, periods: Periods) -> DataFrame:
        """label, node, since, until: a member at the close of periods since to until - 1."""
        info = self.facts.memberships[name]
        rows = self._rows(len(self.facts.relations) + self.facts.groups.index(name), info)
        rows = rows.where(f"status = {LINK}").withColumnRenamed("key", "dst")
        number = F.row_number().over(Window.partitionBy(F.lit(0)).orderBy("label"))
        labels = rows.select("label").distinct().withColumn("src", number)
        stays = look_up(spells(look_up(rows, labels, "label"), info, periods), labels, "src")
        named = look_up(stays, self.nodes().toDF("dst", "node"), "dst")
        return named.select("label", "node", "since", "until")

    def attributes(self) -> DataFrame:
        """key, a0, a1, ...: one row for each person in the source. A missing value is null."""
        return self._workspace.read_scratch(ATTRIBUTES_FILE)

    def nodes(self) -> DataFrame:
        """key, node: every id that the sources hold."""
        return all_nodes(self._workspace)

    def _rows(self, source: int, info: RelationInfo | None = None) -> DataFrame:
        if info and info.has_snapshots:
            return self._workspace.read_scratch(spells_file(rows_file(source))).drop("is_return")
        return self._workspace.read_scratch(rows_file(source))
