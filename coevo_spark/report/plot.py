"""From the arguments of `result.plot` to a figure."""

from dataclasses import replace
from difflib import get_close_matches
from typing import Any

import pyarrow.dataset as ds

from coevo_spark.errors import CoevoError, examples
from coevo_spark.report.columns import rows_in
from coevo_spark.report.controls import first_option, options
from coevo_spark.report.data import ReportData, Row, picked
from coevo_spark.report.declarations import Declaration
from coevo_spark.report.featured import KEY
from coevo_spark.report.figure import Figure
from coevo_spark.report.figure_spec import FigureSpec
from coevo_spark.report.figures import all_figures, figure_names
from coevo_spark.report.selection import Pair, Selection
from coevo_spark.report.small_tables import rows_of
from coevo_spark.report.words import listed, methods_in_order
from coevo_spark.store.finished import StoredRun
from coevo_spark.store.schemas import SET


def plot(run: StoredRun, name: str, member_ids: bool, wanted: Row) -> Figure:
    declaration, whole = _declaration(run, name), Selection.whole(run)
    # The page offers a line of Python, in which a long name is as it is shown there.
    by_shown = {shown: real for real, shown in ReportData(run, whole).names.items()}
    if isinstance(basis := wanted.get("basis"), str) and basis not in whole.bases:
        wanted = wanted | {"basis": by_shown.get(basis, basis)}
    if isinstance(wanted.get("community"), str):
        wanted = wanted | _labelled(run, wanted)
    data, figure = _built(run, declaration, whole, member_ids, wanted)
    for option in wanted:
        offered = ["pair" if control == "tie" else control for control in figure.controls]
        _require(option, offered, f"option of {name}")

    choice: Row = {}
    for control in figure.controls:
        values = options(data, figure, control, choice)
        # The selection holds only the basis and the pair that were asked for.
        if control == "community" and control in wanted and not values:
            raise CoevoError(f"{figure.if_empty} Choose the set with basis and method.")
        if control in wanted and control not in ("basis", "pair"):
            value = str(wanted[control]) if control == "size_group" else wanted[control]
            choice[control] = _require(value, values, control)
        elif values:
            choice[control] = first_option(figure, control, values)
    return Figure(data, figure, choice)


def _built(
    run: StoredRun,
    declaration: Declaration[FigureSpec],
    whole: Selection,
    member_ids: bool,
    wanted: Row,
) -> tuple[ReportData, FigureSpec]:
    """For the first basis that the figure applies to. Only one basis is read at a time."""
    bases = [_require(wanted["basis"], whole.bases, "basis")] if "basis" in wanted else whole.bases
    tried = []
    for first in range(max(1, len(bases))):
        selection = _narrowed(run, replace(whole, bases=bases[first : first + 1]), wanted)
        data = ReportData(run, selection, member_ids)
        figure = declaration.build(data)
        if "basis" not in figure.controls or figure.values("basis", {}, with_notes=False):
            return data, figure
        tried.append((data, figure))
    return tried[0]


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
    """One pair is read, and no curve is thinned."""

    def pair_in(pairs: list[Pair]) -> list[Pair]:
        if "pair" not in wanted:
            return pairs[:1]
        return [pair for pair in pairs if set(pair) == set(wanted["pair"])]

    if "pair" in wanted and not pair_in(whole.pairs):
        _require(wanted["pair"], whole.pairs, "pair")
    return replace(
        whole,
        pairs=pair_in(whole.pairs),
        ties=pair_in(whole.ties),
        community=_community(run, whole.bases, wanted) if "community" in wanted else None,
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


def _labelled(run: StoredRun, wanted: Row) -> Row:
    """The basis, method and number of the given group with the wanted label."""
    label, where = wanted["community"], ds.field("label").is_valid()
    if "basis" in wanted:
        where &= ds.field("basis") == str(wanted["basis"])
    groups = rows_in(run.read("communities", [*KEY, "label"], where))
    found = [group for group in groups if group["label"] == label]
    if len(bases := sorted({group["basis"] for group in found})) > 1:
        raise CoevoError(f"Each of {examples(bases)} has a group {label!r}. Choose one with basis.")
    if found[1:]:
        numbers = listed(map(str, sorted(group["community"] for group in found)), 10)
        raise CoevoError(
            f"The group {label!r} lost all its members and began again, so it has the numbers "
            f"{numbers}. Give one of them as community."
        )
    if not found:
        near = get_close_matches(label, [group["label"] for group in groups])
        hint = f"Did you mean {examples(near)}?" if near else "Others go by their number."
        least = run.info["study"]["communities"]["size_groups"][0]
        raise CoevoError(
            f"No given group of {least} or more members has the label {label!r}. {hint}"
        )
    return {key: wanted.get(key, found[0][key]) for key in SET} | picked(found[0], "community")


def _require(value: Any, offered: list[Any], what: str) -> Any:
    if value not in offered:
        choose = f"Choose from {examples(offered, 30)}." if offered else "There is none to choose."
        raise CoevoError(f"{value!r} is no {what} in this result. {choose}")
    return offered[offered.index(value)]
