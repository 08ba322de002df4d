from coevo_spark.analyses.pair_order.design import Log
from coevo_spark.analyses.pair_order.stage import PAIR_LEAD, PAIR_ORDER, compute
from coevo_spark.model.rows import KeptRows
from coevo_spark.model.timeline import Timeline
from coevo_spark.pipeline.stage import stage
from coevo_spark.reading.stage import ROWS, TIMELINE
from coevo_spark.store.workspace import Workspace
from coevo_spark.timeline.clock import Clock


@stage(
    "pair_order",
    "ordering pairs' events",
    inputs=[ROWS, TIMELINE],
    settings=lambda study: study.lead_lag.alpha,
    tables=[PAIR_ORDER, PAIR_LEAD],
)
def pair_order(workspace: Workspace, alpha: float, rows: KeptRows, timeline: Timeline) -> None:
    logs = [
        Log(
            relation.name,
            rows.of(index),
            relation.is_state,
            relation.directed,
            timeline.recordings[index].resolution_seconds,
            timeline.observed_time(index),
        )
        for index, relation in enumerate(timeline.relations)
    ]
    order, leads = compute(workspace, logs, timeline.window, Clock(timeline.timezone), alpha)
    workspace.write_table("pair_order", order)
    workspace.write_table("pair_lead", leads)
