"""From the arguments of `result.plot` to a figure."""

from dataclasses import replace
from typing import Any

from coevo_spark.errors import CoevoError, examples
from coevo_spark.report.data import ReportData, Row
from coevo_spark.report.figure import Figure
from coevo_spark.report.figure_spec import matching, usual_threshold
from coevo_spark.report.figures import FIGURES
from coevo_spark.report.selection import Pair, Selection
from coevo_spark.store.finished import StoredRun


def plot(run: StoredRun, name: str, member_ids: bool, wanted: Row) -> Figure:
    _require(name, list(FIGURES), "figure")
    selection = _narrowed(run, Selection.whole(run), wanted)
    data = ReportData(run, selection, member_ids)
    figure = FIGURES[name](data)
    for option in wanted:
        offered = ["pair" if it == "tie" else it for it in figure.controls]
        _require(option, offered, f"option of {name}")

    threshold = wanted.get("threshold", usual_threshold(selection.thresholds))
    settled: Row = {"basis": data.names[selection.bases[0]]} if selection.bases else {}
    settled |= {
        "size_group": _require(
            str(wanted.get("size_group", "all")), selection.size_groups, "size_group"
        ),
        "threshold": _require(threshold, selection.thresholds, "threshold"),
    }
    choice = {it: settled[it] for it in figure.controls if it in settled}
    choices = figure.choices()
    for control in (it for it in figure.controls if it not in settled):
        values = (it[control] for it in matching(choices, choice))
        options = [it for it in dict.fromkeys(values) if it is not None]
        # The selection holds only the pair that was asked for.
        if control in wanted and control != "pair":
            choice[control] = _require(wanted[control], options, control)
        elif options:
            choice[control] = options[0]
    return Figure(data, figure, choice)


def _narrowed(run: StoredRun, whole: Selection, wanted: Row) -> Selection:
    """One basis and one pair are read, and no curve is thinned."""

    def pair_in(options: list[Pair]) -> list[Pair]:
        if "pair" not in wanted:
            return options[:1]
        return [it for it in options if set(it) == set(wanted["pair"])]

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
    sets = run.read("sets").to_pylist()
    counts = {it["method"]: it["communities"] for it in sets if it["basis"] in bases}
    method = _require(wanted.get("method", min(counts, default="cnm")), sorted(counts), "method")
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
