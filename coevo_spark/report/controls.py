"""What a figure's controls are called, what they offer, and where they start."""

from typing import Any

from coevo_spark.report.data import ReportData, Row
from coevo_spark.report.figure_spec import FigureSpec

SHARED = ("basis", "size_group", "threshold", "pair", "tie", "model")
"""All figures that have one of these follow it together. Any other control is a figure's own."""
_TITLES = {
    "basis": "Communities of",
    "size_group": "Size",
    "threshold": "Threshold λ",
    "pair": "Relations",
    "tie": "Relations",
    "kind": "Event",
}
_PREFIXES = {"basis": "Communities of ", "size_group": "sizes: ", "threshold": "λ = "}


def title_of(control: str) -> str:
    return _TITLES.get(control, control.replace("_", " ").capitalize())


def in_words(figure: FigureSpec, control: str, choice: Row) -> str:
    """For the line under the title of a saved figure."""
    return _PREFIXES.get(control, "") + figure.label(control, choice)


def options(data: ReportData, figure: FigureSpec, control: str, choice: Row) -> list[Any]:
    """The study's own lists are offered whole, so that a figure can say why it lacks a value."""
    selection = data.selection
    of_study: dict[str, list[Any]] = {
        "basis": [data.names[name] for name in selection.bases],
        "size_group": selection.size_groups,
        "threshold": selection.thresholds,
    }
    if control in of_study:
        return of_study[control] if selection.bases else []
    return figure.values(control, choice) or figure.values(control, {})


def first_option(figure: FigureSpec, control: str, offered: list[Any]) -> Any:
    if control == "threshold":
        return min(offered, key=lambda threshold: abs(threshold - 2))
    if control == "basis":
        filled = figure.values(control, {}, with_notes=False)
        return next((basis for basis in offered if basis in filled), offered[0])
    return offered[0]
