"""Steps: two neighbours of different kinds among a pair's events in order of time."""

from collections.abc import Sequence
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from coevo_spark.analyses.pair_order.design import Variant
from coevo_spark.engine.frames import histories, look_up

VARIANTS = "variant int, shortest long, moved long, a_is_change boolean, b_is_change boolean"
STEPS = (
    "variant int, src int, dst int, gap long, a_first boolean, expected double, "
    "is_flanked boolean, waited int, stretch int, reply double"
)
"""`gap` is null for a step that is left out. `is_flanked` says that the step has a change, and
that each of its changes has an event of the other kind both before and after it. `waited` is
the length of the last run of the second event's kind before the step, or 0."""


def variant_rows(variants: Sequence[Variant]) -> list[dict[str, Any]]:
    return [
        {
            "variant": variant.index,
            "shortest": variant.shortest,
            "moved": abs(variant.shift),
            "a_is_change": variant.a.change is not None,
            "b_is_change": variant.b.change is not None,
        }
        for variant in variants
    ]


def shared_events(events: DataFrame, calendar: DataFrame, totals: Sequence[int]) -> DataFrame:
    """Each event once for every variant in which its pair may have the other kind too.

    `totals` are the numbers of events by kind. If one kind has nearly all, every pair is taken
    to have it: that spares grouping its events, and changes no step.
    """
    taken = sum(1 << kind for kind, total in enumerate(totals) if total > 0.8 * sum(totals))
    others = events.where(f"shiftleft(1L, kind) != {taken}L")
    kinds = F.expr(f"bit_or(shiftleft(1L, kind)) | {taken}L AS kinds")
    # `kinds` has a bit for each kind, and the filter asks for at least two.
    pairs = others.groupBy("src", "dst").agg(kinds).where("kinds & (kinds - 1) != 0")
    instants = (
        look_up(events, pairs, ["src", "dst"])
        .groupBy("src", "dst", "kind", "time")
        .agg(
            F.max("cell").alias("cell"),
            F.max("kinds").alias("kinds"),
            F.expr("(min(upward) + max(upward)) / 2 AS upward"),
        )
    )
    dated = look_up(instants, calendar, ["kind", "cell"])
    return dated.where("shiftright(kinds, other_kind) & 1 = 1").selectExpr(
        "variant",
        # The sort that follows is the largest cost, so each row is packed into few numbers.
        "shiftleft(CAST(src AS LONG), 32) + dst AS pair",
        "(time + shift) * 2 + CAST(kind > other_kind AS INT) AS turn",
        "cell * 4L + CAST(2 * upward AS INT) AS cell_and_way",
    )


def steps(shared: DataFrame, calendar: DataFrame, variants: DataFrame) -> DataFrame:
    """The rows of STEPS, from `shared_events` and the rows of VARIANTS.

    If neither kind leads, the chance that a is the earlier of two events at t1 and t2 is
    ratio(t1) / (ratio(t1) + ratio(t2)). The pair's own rates cancel, and so does every burst
    that multiplies both.
    """
    history = histories("pair", "variant", by="turn")
    carried = ("pair", "variant", "turn", "cell_and_way")
    neighbours = shared.select(
        "*",
        F.row_number().over(history).alias("position"),
        *(F.lag(name).over(history).alias(f"earlier_{name}") for name in carried),
    )
    goes_on = "pair <=> earlier_pair AND variant <=> earlier_variant"
    # The first event of each run of one kind: the pair's very first, or a switch of kind.
    runs = neighbours.where(f"NOT ({goes_on}) OR (turn - earlier_turn) % 2 != 0").selectExpr(
        "*",
        f"{goes_on} AS is_switch",
        "shiftright(turn, 1) AS time",
        "shiftright(earlier_turn, 1) AS earlier_time",
    )
    switches = _switches(runs).selectExpr(
        "*",
        "CAST(shiftright(pair, 32) AS INT) AS src",
        "CAST(pair & 4294967295L AS INT) AS dst",
    )
    dated = _with_calendar(_with_calendar(switches, calendar, ""), calendar, "earlier_")
    return _judged(look_up(dated, variants, "variant"))


def _with_calendar(switches: DataFrame, calendar: DataFrame, prefix: str) -> DataFrame:
    """Unpacks one of a step's two events, and adds its ratio, span and stretch."""
    events = switches.selectExpr(
        "*",
        f"{prefix}turn & 1 = 0 AS {prefix}is_a",
        f"CAST(shiftright({prefix}cell_and_way, 2) AS INT) AS {prefix}cell",
        f"({prefix}cell_and_way & 3) / 2 AS {prefix}upward",
    )
    cells = calendar.selectExpr(
        "variant",
        f"kind < other_kind AS {prefix}is_a",
        *(f"{name} AS {prefix}{name}" for name in ("cell", "ratio", "span", "stretch")),
    )
    return look_up(events, cells, ["variant", f"{prefix}is_a", f"{prefix}cell"])


def _switches(runs: DataFrame) -> DataFrame:
    """With when the pair's previous switch began and its next one ended, if it has those."""
    history = histories("pair", "variant", by="turn")
    has_previous, has_next = (move("is_switch").over(history) for move in (F.lag, F.lead))
    run_before = F.lag("position").over(history) - F.lag("position", 2).over(history)
    return runs.select(
        "*",
        F.when(has_previous, F.lag("earlier_time").over(history)).alias("previous_time"),
        F.when(has_next, F.lead("time").over(history)).alias("next_time"),
        F.when(has_previous, run_before).otherwise(0).alias("waited"),
    ).where("is_switch")


def _judged(switches: DataFrame) -> DataFrame:
    # An instant with both kinds has no order, so neither the step into it nor out of it counts.
    counts = (
        "time - earlier_time > shortest AND span = earlier_span "
        "AND NOT (previous_time <=> earlier_time) AND NOT (next_time <=> time)"
    )
    first_is_change, second_is_change = (
        "IF(is_a, b_is_change, a_is_change)",
        "IF(is_a, a_is_change, b_is_change)",
    )
    return switches.selectExpr(
        *("variant", "src", "dst", "waited"),
        # A step that was in a window stays in it when its stamps are moved apart.
        f"CASE WHEN {counts} THEN time - earlier_time - moved END AS gap",
        "NOT is_a AS a_first",
        "earlier_ratio / (earlier_ratio + ratio) AS expected",
        f"(a_is_change OR b_is_change) AND (previous_time IS NOT NULL OR NOT {first_is_change}) "
        f"AND (next_time IS NOT NULL OR NOT {second_is_change}) AS is_flanked",
        # Both steps around one rare event share its stretch, in which they cancel.
        "greatest(stretch, earlier_stretch) AS stretch",
        "earlier_upward * (1 - upward) + (1 - earlier_upward) * upward AS reply",
    )
