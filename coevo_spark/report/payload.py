"""The figures as the page's script receives them."""

from typing import Any

from coevo_spark.report.charts import THEME
from coevo_spark.report.data import ReportData, Row
from coevo_spark.report.figure_spec import PAGE_WIDE, FigureSpec, control_title, usual_threshold

# Controls are compared for equality, so these keep all their digits.
_EXACT = ("threshold", "passed", "lambda")


def payload(data: ReportData, figures: dict[str, FigureSpec]) -> dict[str, Any]:
    return {
        "theme": THEME,
        "periods": data.time_axis,
        "titles": {
            control: control_title(control)
            for figure in figures.values()
            for control in figure.controls
        },
        "pageWide": PAGE_WIDE,
        "figures": {name: _figure(figure) for name, figure in figures.items()},
    }


def page_wide_options(data: ReportData) -> dict[str, tuple[list[Any], Any]]:
    """The values of each control at the top of the page, and the one that it starts with."""
    selection = data.selection
    bases = [data.names[name] for name in selection.bases]
    if not bases:
        return {}
    return {
        "basis": (bases, bases[0]),
        "size_group": (selection.size_groups, "all"),
        "threshold": (selection.thresholds, usual_threshold(selection.thresholds)),
    }


def _figure(figure: FigureSpec) -> dict[str, Any]:
    own = [control for control in figure.controls if control not in PAGE_WIDE]
    choices = [
        choice | {f"{control}_label": figure.label(control, choice) for control in own}
        for choice in figure.choices()
        if own and all(choice[control] is not None for control in own)
    ]
    tables = {"rows": figure.listed_rows, "lines": figure.lines, "notes": figure.notes}
    packed = {name: _packed(rows) for name, rows in (tables | {"choices": choices}).items()}
    return {"controls": figure.controls, "spec": figure.chart} | packed


def _packed(rows: list[Row]) -> dict[str, Any]:
    """By column, with each text stored once and fractions cut to five digits."""
    columns: dict[str, Any] = {}
    for key in dict.fromkeys(key for row in rows for key in row):
        values = [row.get(key) for row in rows]
        if isinstance(next((value for value in values if value is not None), None), str):
            codes = {text: code for code, text in enumerate(dict.fromkeys(values))}
            columns[key] = {"texts": list(codes), "values": [codes[value] for value in values]}
        else:
            columns[key] = {"values": values if key in _EXACT else list(map(_short, values))}
    return {"count": len(rows), "columns": columns}


def _short(value: Any) -> Any:
    if not isinstance(value, float):
        return value
    return int(value) if value.is_integer() else float(f"{value:.5g}")
