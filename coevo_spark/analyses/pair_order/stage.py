"""The stage `pair_order`. It takes eight queries at most, or some more in slices."""

from collections.abc import Sequence

import pyarrow as pa
from pyspark.sql import DataFrame

from coevo_spark.analyses.pair_order import cells, design, events, rates, steps, sums
from coevo_spark.analyses.pair_order.design import Kind, Log
from coevo_spark.analyses.pair_order.inference import Comparison, Row, infer, obstacle
from coevo_spark.engine.frames import union
from coevo_spark.model.rows import KeptRows
from coevo_spark.model.timeline import Timeline
from coevo_spark.pipeline.stage import stage
from coevo_spark.reading.stage import ROWS, TIMELINE
from coevo_spark.store.schemas import Table, doubles
from coevo_spark.store.workspace import Workspace
from coevo_spark.timeline.clock import Clock
from coevo_spark.timeline.length import SECOND
from coevo_spark.timeline.periods import Span

_KINDS = "a string, a_change string, b string, b_change string"
PAIR_ORDER = Table(
    "pair_order",
    f"{_KINDS}, within_seconds long",
    f"steps long, {doubles('a_first', 'expected', 'low', 'high')}",
    is_summary=True,
)
PAIR_LEAD = Table(
    "pair_lead",
    _KINDS,
    "pairs long, leader string, within_seconds long, steps long, "
    f"{doubles('a_first', 'expected', 'median_gap_seconds', 'replies', 'p_value', 'p_adjusted')}, "
    "reversed_within_seconds long, reason string",
    is_summary=True,
)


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
    order, leads = order_tables(workspace, logs, timeline.window, Clock(timeline.timezone), alpha)
    workspace.write_table("pair_order", order)
    workspace.write_table("pair_lead", leads)


def order_tables(
    workspace: Workspace, logs: Sequence[Log], window: Span, clock: Clock, alpha: float
) -> tuple[list[Row], list[Row]]:
    """The rows of `pair_order` and of `pair_lead`. `logs` are in the order of the study."""
    if len(logs) < 2:
        return [], []
    kinds, windows = design.kinds_of(logs, window), design.windows_for(window)
    dated = cells.in_cells(_events(workspace, logs, kinds), kinds, window, clock)
    counts = _count(workspace, dated, kinds)
    comparisons, calendars = _compare(kinds, counts, window, clock)
    if not calendars:
        return infer(comparisons, {}, windows, alpha)

    engine = workspace.engine
    calendar = workspace.write_scratch("calendar", pa.concat_tables(calendars), rates.CALENDAR)
    tried = [variant for comparison in comparisons for variant in comparison.variants]
    variants = workspace.write_scratch("variants", steps.variant_rows(tried), steps.VARIANTS)
    totals = [kind.total for kind in counts]
    # An event is sorted once for each variant that it may take part in.
    most_rows = sum(totals[variant.a.index] + totals[variant.b.index] for variant in tried)
    parts = tuple(
        steps.steps(steps.shared_events(part, calendar, totals), calendar, variants)
        for part in engine.slices(dated, "src", most_rows)
    )
    found = workspace.write_scratch("steps", parts, steps.STEPS)
    moments = [
        row
        for part in engine.slices(sums.in_clusters(found), "cluster", most_rows)
        for row in engine.collect(sums.cluster_sums(part, windows))
    ]
    has_ties = any(log.is_state for log in logs)
    head_starts = engine.collect(sums.head_starts(found, windows)) if has_ties and moments else []
    gathered = sums.gathered(moments, head_starts, len(windows))
    order, leads = infer(comparisons, gathered, windows, alpha)
    _describe_leads(workspace, found, comparisons, leads)
    return order, leads


def _events(workspace: Workspace, logs: Sequence[Log], kinds: Sequence[Kind]) -> DataFrame:
    first_kind = {kind.relation: kind.index for kind in kinds if kind.change != "end"}
    found = [events.link_events(log.rows, first_kind[log.name]) for log in logs if not log.is_state]
    if states := [log for log in logs if log.is_state]:
        sliced = [workspace.engine.slices(log.rows, "least(src, dst)") for log in states]
        starts = [first_kind[log.name] for log in states]
        parts = tuple(
            events.tie_events(list(zip(part, starts, strict=True)))
            for part in zip(*sliced, strict=True)
        )
        found.append(workspace.write_scratch("tie_events", parts, events.EVENTS))
    return union(found)


def _count(workspace: Workspace, dated: DataFrame, kinds: Sequence[Kind]) -> list[cells.Cells]:
    def count(name: str, giants: Sequence[int]) -> list[cells.Cells]:
        workspace.write_scratch(name, cells.cell_counts(dated, giants), cells.CELLS)
        return cells.by_kind(workspace.read_scratch_on_driver(name), kinds)

    counts = count("cells", ())
    totals = [kind.total for kind in counts]
    if max(totals) < cells.LEAST_OF_GIANT:
        return counts
    giants = cells.giants_among(workspace.engine.collect(cells.busy_people(dated, totals)))
    return count("cells_without_giants", giants) if giants else counts


def _compare(
    kinds: Sequence[Kind], counts: Sequence[cells.Cells], window: Span, clock: Clock
) -> tuple[list[Comparison], list[pa.Table]]:
    """Each comparison with its variants, and their calendars."""
    has_events = [len(kind.cell) > 0 for kind in counts]
    grains = {kind.index: cells.grain(counts[kind.index], clock) for kind in kinds}
    windows, width = design.windows_for(window), cells.cell_width(window)
    comparisons: list[Comparison] = []
    calendars: list[pa.Table] = []
    for a, b in design.comparisons(kinds):
        reason = obstacle(a, b, has_events, windows)
        variants = [] if reason else design.variants_of(a, b, grains, len(calendars))
        fitted = [rates.calendar(variant, counts, width, clock) for variant in variants]
        calendars += filter(None, fitted)
        comparisons.append(Comparison(a, b, variants if all(fitted) else [], reason))
    return comparisons, calendars


def _describe_leads(
    workspace: Workspace, found: DataFrame, comparisons: Sequence[Comparison], leads: list[Row]
) -> None:
    """Fills in the median gap and the replies of each row that has a leader."""
    led = {
        comparison.variants[0].index: (comparison, row)
        for comparison, row in zip(comparisons, leads, strict=True)
        if row["leader"]
    }
    if not led:
        return
    wanted = [
        {
            "variant": variant,
            "a_first": row["leader"] == row["a"],
            "within": row["within_seconds"] * SECOND,
        }
        for variant, (_, row) in led.items()
    ]
    query = sums.leading_steps(found, workspace.write_scratch("leads", wanted, sums.LEADS))
    for variant, median_gap, replies in workspace.engine.collect(query):
        comparison, row = led[variant]
        row["median_gap_seconds"] = median_gap / SECOND
        row["replies"] = replies if comparison.a.directed and comparison.b.directed else None
