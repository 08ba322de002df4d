"""The stage `lead_lag`: hands the communities' signals to the test."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from coevo_spark.analyses.inside.stage import SERIES
from coevo_spark.analyses.lead_lag.design import design_of
from coevo_spark.analyses.lead_lag.tables import lead_lag_tables, pairs_to_test
from coevo_spark.communities.detect import COMMUNITIES, FoundCommunities
from coevo_spark.engine.frames import position
from coevo_spark.model.sets import Sets
from coevo_spark.model.timeline import Timeline
from coevo_spark.pipeline.stage import stage
from coevo_spark.reading.stage import TIMELINE
from coevo_spark.store.schemas import SET_KEYS, Table, doubles
from coevo_spark.store.workspace import Workspace
from coevo_spark.study.model import LeadLag

_FIGURES = ("effect", "low", "high", "p_value", "p_adjusted", "same_period_p", "detectable")
_TABLES = (
    Table(
        "lead_lag",
        f"{SET_KEYS}, a string, b string",
        f"communities long, leader string, lag int, {doubles(*_FIGURES)}, reason string, "
        "earlier string",
        is_summary=True,
    ),
    Table(
        "lag_profile",
        f"{SET_KEYS}, a string, b string, lag int",
        doubles("correlation", "low", "high"),
        is_summary=True,
    ),
)
_SIGNALS = "set_id int, community long, relation_id int, period int, value double"


def new_links(timeline: Timeline, sets: Sets, series: DataFrame) -> DataFrame:
    """An activity's internal links and a state's new pairs, where there are any.

    Only complete periods count, and they are numbered from 0.
    """
    signals = series.where(timeline.complete.contains_sql()).select(
        sets.position().alias("set_id"),
        "community",
        position("relation", timeline.names).alias("relation_id"),
        F.expr(f"CAST({timeline.periods.rank_among_complete_sql()} AS INT) AS period"),
        F.expr("CAST(coalesce(new_pairs, signal) AS DOUBLE) AS value"),
    )
    return signals.where("value != 0")


@stage(
    "lead_lag",
    "testing for leads",
    inputs=[TIMELINE, COMMUNITIES, SERIES],
    settings=lambda study: study.lead_lag,
    tables=_TABLES,
)
def lead_lag(
    workspace: Workspace,
    settings: LeadLag,
    timeline: Timeline,
    found: FoundCommunities,
    series: DataFrame,
) -> None:
    design = design_of(timeline, found.sets.names, settings)
    signals = new_links(timeline, found.sets, series)
    if pairs_to_test(design):
        signals = workspace.write_scratch("signals", signals, _SIGNALS)
    with workspace.engine.query("sum the lagged products"):
        verdicts, profile = lead_lag_tables(signals, design)
    workspace.write_table("lead_lag", verdicts)
    workspace.write_table("lag_profile", profile)
