"""The stage `lead_lag`: hands the communities' signals to the lead-lag test."""

import math
from typing import Any

from pyspark.sql import functions as F

from coevo_spark.analyses.lead_lag.design import Design
from coevo_spark.analyses.lead_lag.tables import lead_lag_tables, pairs_to_test
from coevo_spark.engine.frames import position
from coevo_spark.model.links import Links
from coevo_spark.model.sets import Sets
from coevo_spark.store.workspace import Workspace
from coevo_spark.timeline.length import SECOND, PeriodLength

_SIGNALS = "set_id int, community long, relation_id int, period int, value double"


def design_of(links: Links, sets: list[tuple[str, str]], times: dict[str, Any]) -> Design:
    """`times` is that fact of the stage `read`."""
    study = links.study
    resolutions = [times[name]["resolution_seconds"] for name in links.names]
    return Design(
        sets=sets,
        relations=links.names,
        periods=links.periods.complete_count,
        period_seconds=PeriodLength.parse(study.period).mean / SECOND,
        resolution_seconds=[math.inf if it is None else it for it in resolutions],
        max_lag=study.lead_lag.max_lag,
        alpha=study.lead_lag.alpha,
    )


def find_leads(
    workspace: Workspace, links: Links, sets: Sets, measure: Workspace, times: dict[str, Any]
) -> None:
    periods, design = links.periods, design_of(links, sets.names, times)
    signals = (
        measure.read_table("series")
        .where(periods.is_complete_sql())
        .select(
            sets.position().alias("set_id"),
            "community",
            position("relation", links.names).alias("relation_id"),
            F.expr(f"CAST({periods.rank_among_complete_sql()} AS INT) AS period"),
            F.expr("CAST(coalesce(new_pairs, internal) AS DOUBLE) AS value"),
        )
    )
    if pairs_to_test(design):
        signals = workspace.write_scratch("signals", signals.where("value != 0"), _SIGNALS)
    with workspace.engine.query("sum the lagged products"):
        verdicts, profile = lead_lag_tables(signals, design)
    workspace.write_table("lead_lag", verdicts)
    workspace.write_table("lag_profile", profile)
