"""Every stage of a run. Their order follows from their inputs, not from this list."""

from coevo_spark.analyses.events.stage import events
from coevo_spark.analyses.inside.stage import measure
from coevo_spark.analyses.lead_lag.stage import lead_lag
from coevo_spark.analyses.network.stage import network
from coevo_spark.analyses.network_overlap import network_overlap
from coevo_spark.analyses.pair_order.stage import pair_order
from coevo_spark.analyses.predictors.stage import predictors
from coevo_spark.analyses.tie_profile.stage import tie_profile
from coevo_spark.analyses.trends import trends
from coevo_spark.communities.detect import detect
from coevo_spark.communities.detection_graphs import build_graphs
from coevo_spark.communities.tracking.stage import track
from coevo_spark.reading.stage import read

STAGES = [
    read,
    build_graphs,
    track,
    detect,
    network,
    network_overlap,
    pair_order,
    tie_profile,
    measure,
    trends,
    events,
    lead_lag,
    predictors,
]
TABLES = {table.name: table for stage in STAGES for table in stage.tables}
