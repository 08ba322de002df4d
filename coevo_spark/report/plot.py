"""From the arguments of `result.plot` to a figure."""

from dataclasses import replace
from typing import Any

from coevo_spark.errors import CoevoError, examples
from coevo_spark.report.data import ReportData, Row
from coevo_spark.report.declarations import Declaration
from coevo_spark.report.figure import Figure
from coevo_spark.report.figure_spec import FigureSpec, matching, usual_threshold
from coevo_spark.report.figures import all_figures, figure_names
from coevo_spark.report.selection import Pair, Selection
from coevo_spark.report.small_tables import rows_of
from coevo_spark.report.words import listed, methods_in_order
from coevo_spark.store.finished import StoredRun


def plot(run: StoredRun, name: str, member_ids: bool, wanted: Row) -> Figure:
    declaration = _declaration(run, name)
    selection = _narrowed(run, Selection.whole(run), wanted)
    data = ReportData(run, selection, member_ids)
    figure = declaration.build(data)
    for option in wanted:
        offered = ["pair" if control == "tie" else control for control in figure.controls]
        _require(option, offered, f"option of {name}")

    threshold = wanted.get("threshold", usual_threshold(selection.thresholds))
    settled: Row = {"basis": data.names[selection.bases[0]]} if selection.bases else {}
    settled |= {
        "size_group": _require(
            str(wanted.get("size_group", "all")), selection.size_groups, "size_group"
        ),
        "threshold": _require(threshold, selection.thresholds, "threshold"),
    }
    choice = {control: settled[control] for control in figure.controls if control in settled}
    choices = figure.choices()
    for control in (control for control in figure.controls if control not in settled):
        values = (setting[control] for setting in matching(choices, choice))
        options = [value for value in dict.fromkeys(values) if value is not None]
        # The selection holds only the pair that was asked for.
        if control in wanted and control != "pair":
            choice[control] = _require(wanted[control], options, control)
        elif options:
            choice[control] = options[0]
    return Figure(data, figure, choice)


def _declaration(run: StoredRun, name: str) -> Declaration[FigureSpec]:
    figures = all_figures()
    if name in figures and (missing := figures[name].missing_tables(run)):
        raise CoevoError(
            f"The figure {name} cannot be drawn: the run did not write the "
            f"{'tables' if missing[1:] else 'table'} {listed(missing)}. result.plots lists the "
            "figures that it has."
        )
    return figures[_require(name, figure_names(run), "figure")]


def _narrowed(run: StoredRun, whole: Selection, wanted: Row) -> Selection:
    """One basis and one pair are read, and no curve is thinned."""

    def pair_in(options: list[Pair]) -> list[Pair]:
        if "pair" not in wanted:
            return options[:1]
        return [pair for pair in options if set(pair) == set(wanted["pair"])]

    if "pair" in wanted and not pair_in(whole.pairs):
        _require(wanted["pair"], whole.pairs, "pair")
    bases = [_require(wanted["basis"], whole.bases, "basis")] if "basis" in wanted else whole.bases
    return replace(
        whole,
        bases=bases[:1],
        pairs=pair_in(whole.pairs),
        ties=pair_in(whole.ties),
        community=_community(run, bases[:1], wanted) if "community" in wanted else None,
    )


def _community(run: StoredRun, bases: list[str], wanted: Row) -> tuple[str, int]:
    sets = rows_of(run, "sets")
    counts = {row["method"]: row["communities"] for row in sets if row["basis"] in bases}
    methods = methods_in_order(counts)
    method = _require(wanted.get("method", next(iter(methods), None)), methods, "method")
    if wanted["community"] not in range(counts[method]):
        raise CoevoError(
            f"There is no community {wanted['community']!r}: this set has {counts[method]:,}, "
            "numbered from 0."
        )
    return method, int(wanted["community"])


def _require(value: Any, options: list[Any], what: str) -> Any:
    if value not in options:
        choose = f"Choose from {examples(options, 30)}." if options else "There is none to choose."
        raise CoevoError(f"{value!r} is no {what} in this result. {choose}")
    return options[options.index(value)]
