"""The links of a study, by period. Detection and all measures start from these."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from coevo_spark.engine.frames import histories, look_up, running_sum, union
from coevo_spark.reading.logs import file_name
from coevo_spark.reading.nodes import all_nodes
from coevo_spark.reading.rows import LINK
from coevo_spark.reading.spread import kept_rows
from coevo_spark.store.workspace import Workspace
from coevo_spark.study import Study
from coevo_spark.timeline.periods import Periods

SPELLS = "src int, dst int, since int, until int"


class Links:
    """A view of the stage `read`. Nodes are keys, and relations are known by their positions."""

    def __init__(self, study: Study, read: Workspace) -> None:
        self.study, self._read = study, read
        self.names = list(study.relations)
        self.relations = list(study.relations.values())
        self.states = [at for at, relation in enumerate(self.relations) if relation.is_state]
        self.activities = [at for at in range(len(self.names)) if at not in self.states]
        self.periods = Periods(read.facts["bounds"], read.facts["complete"])
        self.count: int = sum(rows["kept"] for rows in read.facts["rows"].values())
        self.is_whole: list[bool] = [read.facts["whole"][name] for name in self.names]
        # How counts of links are stored in the results, and summed on the way there.
        self.amount = "long" if all(self.is_whole) else "double"
        self.exact_amount = "long" if all(self.is_whole) else "decimal(38,18)"

    def kept(self, at: int) -> DataFrame:
        """src, dst, time, links; and until or revokes if the relation has them."""
        relation = self.relations[at]
        rows, counts = self._rows(self.names[at]), self._read.facts["rows"][self.names[at]]
        if counts["kept"] < counts["read"]:
            rows = kept_rows(rows, relation, self.periods)
        if relation.weight:
            rows = rows.where("links > 0")
        links = F.col("links") if relation.weight else F.lit(1)
        return rows.withColumn("links", links.cast(self.exact_amount))

    def activity(self, at: int) -> DataFrame:
        """src, dst, period, links: one row for each kept row."""
        period = f"{self.periods.index_sql('time', is_inside=True)} AS period"
        return self.kept(at).selectExpr("src", "dst", period, "links")

    def spells(self, at: int, periods: Periods) -> DataFrame:
        """src, dst, since, until: the pair is live at the close of periods since to until - 1."""
        relation, rows = self.relations[at], self.kept(at)
        rows = rows.withColumn("period", F.expr(periods.index_sql("time")))
        rows = rows.where(f"period < {len(periods)}")
        if relation.action:
            return _spells(_turns_by_actions(rows, len(periods)))
        until = F.expr(periods.index_sql("until")) if relation.until else F.lit(len(periods))
        spans = rows.select("src", "dst", F.col("period").alias("since"), until.alias("until"))
        return self.merged(at, spans, len(periods))

    def merged(self, at: int, spans: DataFrame, never: int) -> DataFrame:
        """A state's spans, with those of a pair joined where they touch or overlap."""
        if self.relations[at].can_end:
            return _spells(_turns_by_spans(spans))
        first = spans.groupBy("src", "dst").agg(F.min("since").alias("since"))
        return first.withColumn("until", F.lit(never))

    def changes(self, spells: DataFrame) -> DataFrame:
        """src, dst, period, links: +1 where a pair becomes live, and -1 where it ceases to be."""
        changes = _steps(spells).where(f"period < {len(self.periods)}")
        return changes.withColumn("links", F.col("links").cast(self.exact_amount))

    def given_members(self, name: str) -> DataFrame:
        """label, node: the members of the user's groups."""
        members = self._rows(name).where(f"status = {LINK}").select("label", "key").distinct()
        return look_up(self.nodes(), members, "key").drop("key")

    def nodes(self) -> DataFrame:
        return all_nodes(self._read)

    def _rows(self, name: str) -> DataFrame:
        return self._read.read_scratch(file_name(self.study, name))


def _steps(spans: DataFrame) -> DataFrame:
    return union(
        spans.selectExpr("src", "dst", f"{edge} AS period", f"{step} AS links")
        for edge, step in (("since", 1), ("until", -1))
    )


def _turns_by_actions(rows: DataFrame, never: int) -> DataFrame:
    # Doubling the time makes room for the rule that a revocation wins at equal times.
    actions = rows.selectExpr("src", "dst", "period", "time * 2 + CAST(revokes AS INT) AS latest")
    last = rows.selectExpr("src", "dst", f"{never} AS period", "1L AS latest")
    states = (
        union([actions, last])
        .groupBy("src", "dst", "period")
        .agg(F.expr("max(latest) % 2 = 0 AS live"))
    )
    before = F.coalesce(F.lag("live").over(histories("src", "dst")), F.lit(False))
    return states.withColumn("before", before).where("live != before")


def _turns_by_spans(spans: DataFrame) -> DataFrame:
    steps = _steps(spans.where("until > since")).groupBy("src", "dst", "period")
    net = steps.agg(F.sum("links").alias("links"))
    counted = net.withColumn("open", running_sum("links", histories("src", "dst")))
    return counted.withColumn("live", F.expr("open > 0")).where("live != (open > links)")


def _spells(turns: DataFrame) -> DataFrame:
    """From the periods in which a pair turns `live` or not. Each pair's last turn is to not."""
    until = F.lead("period").over(histories("src", "dst")).alias("until")
    spans = turns.select("src", "dst", "live", F.col("period").alias("since"), until)
    return spans.where("live").drop("live")
