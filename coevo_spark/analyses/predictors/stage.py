"""The stage `predictors`."""

from coevo_spark.analyses.predictors.settings import Settings, settings_of
from coevo_spark.analyses.predictors.tables import TABLES
from coevo_spark.communities.tracking.stage import DATED, DatedCommunities
from coevo_spark.model.rows import KeptRows
from coevo_spark.model.timeline import Timeline
from coevo_spark.pipeline.stage import stage
from coevo_spark.reading.stage import ROWS, TIMELINE
from coevo_spark.store.workspace import Workspace


@stage(
    "predictors",
    "fitting the models",
    inputs=[ROWS, TIMELINE, DATED],
    settings=settings_of,
    tables=TABLES,
)
def predictors(
    workspace: Workspace,
    settings: Settings | None,
    rows: KeptRows,
    timeline: Timeline,
    dated: DatedCommunities,
) -> None:
    if settings:
        from coevo_spark.analyses.predictors.results import write_results

        write_results(workspace, settings, rows, timeline, dated)
