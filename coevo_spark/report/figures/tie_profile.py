"""Activity around the start and the end of a tie."""

from coevo_spark.report.charts import (
    Spec,
    amount,
    by_relation,
    curve,
    dashes,
    hover,
    layer,
    panels,
    steps,
)
from coevo_spark.report.data import ReportData, Row, picked
from coevo_spark.report.declarations import ORDER, declare
from coevo_spark.report.figure_spec import FigureSpec
from coevo_spark.report.notes import NO_TIES, why_no_order
from coevo_spark.report.words import number, tie_name

_CHANGED, _UNCHANGED = "pairs whose tie changes", "pairs whose tie does not"
_TOO_SHORT = "No tie starts or ends with enough complete periods on both sides."


@declare(ORDER, place=420, tables=["tie_profile"])
def tie_profile(data: ReportData) -> FigureSpec:
    reasons = {tie: reason for tie in data.ties if (reason := why_no_order(data, *tie))}
    return FigureSpec(
        title="Activity around the start and the end of a tie",
        how_to_read="Activity between two people around the period in which their state link "
        "starts or ends, over the whole network. Where the dashed line of comparable pairs leaves "
        "the band, the 95% interval of the difference excludes zero.",
        controls=["tie"],
        chart=_chart(data),
        rows=[
            point
            for row in data.rows("tie_profile")
            if (row["activity"], row["state"]) not in reasons
            for point in _points(row)
        ],
        if_empty=_TOO_SHORT if data.ties else NO_TIES,
        notes=[
            {"tie": tie_name(*tie), "text": f"No answer: {reason}."}
            for tie, reason in reasons.items()
        ],
    )


def _points(row: Row) -> list[Row]:
    shared = picked(row, "offset") | {
        "relation": row["activity"],
        "tie": tie_name(row["activity"], row["state"]),
        "panel": f"A tie {row['change']}s ({number(row['pairs'])} pairs)",
    }
    control = row["control_rate"]
    band = {end: None if row[end] is None else control + row[end] for end in ("low", "high")}
    changed = shared | {"who": _CHANGED, "rate": row["rate"]} | band
    return (
        [changed] if control is None else [changed, shared | {"who": _UNCHANGED, "rate": control}]
    )


def _chart(data: ReportData) -> Spec:
    x, y = steps("offset", "periods since the change"), amount("rate", "links per pair")
    colour = by_relation(data, legend=False)
    band = layer(
        {"type": "area", "opacity": 0.18},
        "isValid(datum.low)",
        x=x,
        y=y | {"field": "low"},
        y2={"field": "high"},
        color=colour,
    )
    change = layer({"type": "rule", "color": "#b8bfc9"}, "datum.offset == 0", x=x)
    tips = hover("who", "offset:d", links_per_pair="rate:.3~g")
    rates = curve(tips, dashes("who", _CHANGED, _UNCHANGED), dot=30, x=x, y=y, color=colour)
    return panels([band, change, *rates], 200)
