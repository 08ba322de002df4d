"""The table `series`: each community's links in every period."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from coevo_spark.analyses.levels import connectivity_sql, every_period
from coevo_spark.engine.frames import look_up, quotient
from coevo_spark.errors import CoevoError
from coevo_spark.model.links import Links
from coevo_spark.model.sets import Sets
from coevo_spark.store.workspace import Workspace


def series_rows(detect: Workspace, links: Links) -> int:
    return Sets(detect).communities * len(links.names) * len(links.periods)


def refuse_too_many_series(detect: Workspace, links: Links) -> None:
    communities, rows = Sets(detect).communities, series_rows(detect, links)
    if (limit := detect.engine.max_series_rows) and rows > limit:
        raise CoevoError(
            f"{communities:,} communities, {len(links.names)} relations and "
            f"{len(links.periods):,} periods make {rows:,} rows of series; the embedded engine's "
            f"limit is {limit:,}. Set a longer period, raise the lowest of "
            "size_groups, or run on a cluster."
        )


def series(
    links: Links, at: int, communities: DataFrame, internal: DataFrame, touching: DataFrame
) -> DataFrame:
    """Both `internal` and `touching` have id, period and links. The one has pairs too, and the
    other counts a link for each end that is a member."""
    relation = links.relations[at]
    parts = [(internal, {"internal": "links", "pairs": "pairs"}), (touching, {"ends": "links"})]
    totals = every_period(links, relation, communities, parts)
    by_change = relation.is_state and links.study.events.state_signal == "change"
    # Among the members' ends, a peripheral link counts once and an internal one twice.
    peripheral = "ends - internal - internal"
    return (
        look_up(totals, communities, "id")
        .selectExpr(
            *("id", "basis", "method", "community", "size_group", "period", "internal"),
            f"CAST({'internal' if relation.is_state else 'pairs'} AS LONG) AS internal_pairs",
            f"{peripheral} AS peripheral",
            f"{connectivity_sql(relation, 'internal', 'size')} AS connectivity",
            f"{quotient(peripheral, 'internal')} AS ratio",
            f"{'internal_change' if by_change else 'internal'} AS signal",
            f"CAST({'pairs_change' if relation.is_state else 'NULL'} AS LONG) AS new_pairs",
        )
        .withColumn("relation", F.lit(links.names[at]))
    )
