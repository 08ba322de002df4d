"""The links of a study, by period. All measures start from these."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from coevo_spark.engine.threads import map_in_parallel
from coevo_spark.model.rows import KeptRows
from coevo_spark.model.spells import SPELLS, changes, spells
from coevo_spark.model.timeline import Timeline
from coevo_spark.pipeline.stage import Input, stage
from coevo_spark.reading.stage import ROWS, TIMELINE
from coevo_spark.store.workspace import Workspace


@stage("spells", "following the lasting links", inputs=[ROWS, TIMELINE])
def follow_states(workspace: Workspace, rows: KeptRows, timeline: Timeline) -> None:
    def write(state: int) -> None:
        found = spells(rows.of(state), timeline.relations[state], timeline.periods)
        workspace.write_scratch(f"spells{state}", found, SPELLS)

    map_in_parallel(write, timeline.states)


class Links:
    def __init__(self, workspace: Workspace, _: None, rows: KeptRows, timeline: Timeline) -> None:
        self._workspace, self.rows, self.timeline = workspace, rows, timeline

    def spells(self, state: int) -> DataFrame:
        """src, dst, since, until: the pair is live at the close of periods since to until - 1."""
        return self._workspace.read_scratch(f"spells{state}")

    def by_period(self, relation: int) -> DataFrame:
        """src, dst, period, links: an activity's rows, or a state's +1 and -1."""
        timeline = self.timeline
        if relation in timeline.states:
            found = changes(self.spells(relation)).where(f"period < {len(timeline.periods)}")
            return found.withColumn("links", F.col("links").cast(timeline.exact_amount))
        period = f"{timeline.periods.index_sql('time', is_inside=True)} AS period"
        return self.rows.of(relation).selectExpr("src", "dst", period, "links")


LINKS = Input(follow_states, Links, needs_scratch=True, also=[ROWS, TIMELINE])
