"""The tables of dated sets: community_steps, flows, change_counts and change_summary."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from coevo_spark.analyses.lead_lag.inference import holm
from coevo_spark.communities.tracking import verdict
from coevo_spark.communities.tracking.history import History
from coevo_spark.communities.tracking.matching import CHANGES
from coevo_spark.model.sets import DatedSet
from coevo_spark.store.schemas import COMMUNITY_KEYS, SET_KEYS, Table, arrow_schema
from coevo_spark.store.workspace import Rows, Workspace

COMMUNITY_STEPS = Table(
    "community_steps",
    f"{COMMUNITY_KEYS}, period int",
    "label string, size long, joined long, left long, origin string, predecessor long, "
    "fate string, successor long, stability double",
    is_summary=True,
)
FLOWS = Table("flows", f"{SET_KEYS}, period int, source long, target long", "nodes long")
TABLES = (
    COMMUNITY_STEPS,
    FLOWS,
    Table(
        "change_counts",
        f"{SET_KEYS}, period int, change string",
        "count long, noise long",
        is_summary=True,
    ),
    Table(
        "change_summary",
        f"{SET_KEYS}, change string",
        "steps int, count long, noise long, p_value double, p_adjusted double, "
        "beyond_noise boolean, reason string",
        is_summary=True,
    ),
)


@dataclass(frozen=True, eq=False)
class Followed:
    dated: DatedSet
    history: History | None
    """None if the set has no step."""
    noise: Mapping[int, list[int]] | None = None
    """As `History.changes`. None for given groups."""
    why_static: str | None = None
    """Why its relation cannot change at all."""


def write_tables(workspace: Workspace, sets: list[Followed], alpha: float | None) -> None:
    histories = [(one.dated, one.history) for one in sets if one.history]
    for table in (COMMUNITY_STEPS, FLOWS):
        schema = arrow_schema(table.schema())
        parts = [
            _named(getattr(history, table.name), dated, schema) for dated, history in histories
        ]
        workspace.write_table(table.name, pa.concat_tables([schema.empty_table(), *parts]))
    counts = [_count_rows(one) for one in sets]
    summary = [
        _summary_row(one, change, [row for row in rows if row["change"] == change])
        for one, rows in zip(sets, counts, strict=True)
        for change in CHANGES
    ]
    tested = [row for row in summary if "p_value" in row]
    adjusted = holm([row["p_value"] for row in tested], len(tested))
    for row, p_adjusted in zip(tested, adjusted, strict=True):
        row |= {"p_adjusted": p_adjusted, "beyond_noise": p_adjusted < (alpha or 0)}
    workspace.write_table("change_counts", [row for rows in counts for row in rows])
    workspace.write_table("change_summary", summary)


def _named(table: pa.Table, dated: DatedSet, schema: pa.Schema) -> pa.Table:
    for name, value in {"basis": dated.basis, "method": dated.method}.items():
        table = table.append_column(name, pa.repeat(value, len(table)))
    return table.select(schema.names).cast(schema)


def _count_rows(followed: Followed) -> Rows:
    name = {"basis": followed.dated.basis, "method": followed.dated.method}
    changes = followed.history.changes if followed.history else {}
    return [
        name
        | {"period": period, "change": change, "count": counts[index]}
        | ({"noise": followed.noise[period][index]} if followed.noise else {})
        for period, counts in changes.items()
        for index, change in enumerate(CHANGES)
    ]


def _summary_row(followed: Followed, change: str, rows: Rows) -> dict[str, Any]:
    dated, steps = followed.dated, len(followed.dated.steps)
    row = {"basis": dated.basis, "method": dated.method, "change": change, "steps": steps}
    if not dated.communities:
        return row | {"reason": dated.reason_if_empty}
    if followed.why_static:
        return row | {"reason": followed.why_static}
    if not rows:
        return row | {"reason": "there is only one step, so nothing to compare it with"}
    counts = [one["count"] for one in rows]
    row["count"] = sum(counts)
    if followed.noise is None:
        return row | {"reason": "the groups are given, so their changes hold no noise of detection"}
    noise = [one["noise"] for one in rows]
    row["noise"] = sum(noise)
    if steps < verdict.LEAST_STEPS:
        need = f"telling change from noise takes {verdict.LEAST_STEPS} steps, and there are {steps}"
        return row | {"reason": f"{need}; lower every in [tracking]"}
    return row | {"p_value": verdict.p_value(change, counts, noise)}
