"""A run in a few lines of text."""

import textwrap
from collections.abc import Sequence
from typing import Any

from coevo_spark.analyses.lead_lag.verdict import verdict
from coevo_spark.report.words import printable
from coevo_spark.store.finished import REPORT_FILE, StoredRun
from coevo_spark.store.locations import Location

_WIDTH = 100


def summarise(run: StoredRun, folder: Location) -> str:
    periods = run.read("periods").to_pylist()
    place = f"Results: {folder}"
    if (folder / REPORT_FILE).is_file():
        place += f"\nReport:  {folder / REPORT_FILE}"
    parts = (
        rows_table(run.info["rows"]),
        periods_line(periods, run.info["study"]["period"]),
        sets_table(run.read("sets").to_pylist()),
        _means_table(run, "Mean connectivity", "connectivity", ".3g"),
        _means_table(run, "Overlap, undirected", "undirected_pooled", ".0%"),
        _verdicts(run),
        place,
    )
    return "\n\n".join(filter(None, parts))


def rows_table(rows: dict[str, dict[str, int]], title: str = "Rows") -> str:
    keys = list(next(iter(rows.values())))
    header = [title, *(key.replace("self_", "self-").replace("_", " ") for key in keys)]
    return aligned(header, [[name, *(f"{it[key]:,}" for key in keys)] for name, it in rows.items()])


def periods_line(periods: list[dict[str, Any]], length: str) -> str:
    line = (
        f"Periods: {len(periods):,} of {length}, {sum(it['complete'] for it in periods):,} complete"
    )
    if periods[0]["start"] is None:
        return f"{line}, counted from the study's beginning"
    start, end = (it.isoformat(" ", "minutes") for it in (periods[0]["start"], periods[-1]["end"]))
    return f"{line}, from {start} to {end}".replace(" 00:00", "")


def aligned(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """A table with its first column to the left and the others to the right."""
    lines = [list(header), *([f"  {printable(row[0])}", *row[1:]] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join([line[0].ljust(widths[0]), *map(str.rjust, line[1:], widths[1:])]).rstrip()
        for line in lines
    )


def paragraph(text: str) -> str:
    return textwrap.fill(printable(text), _WIDTH, initial_indent="  ", subsequent_indent="    ")


def _set_name(row: dict[str, Any]) -> str:
    return f"{row['basis']}, {row['method'].upper() if row['method'] != 'given' else 'given'}"


def _number(value: float | None, form: str) -> str:
    return "-" if value is None else format(value, form)


def sets_table(sets: list[dict[str, Any]]) -> str:
    forms = {
        "communities": ",",
        "nodes": ",",
        "coverage": ".0%",
        "largest": ",",
        "modularity": ".3f",
    }
    rows = [
        [_set_name(it), *(_number(it[key], form) for key, form in forms.items())] for it in sets
    ]
    empty = [paragraph(f"{_set_name(it)} is empty: {it['reason']}.") for it in sets if it["reason"]]
    return (
        "\n".join([aligned(["Communities", "count", *list(forms)[1:]], rows), *empty])
        if sets
        else ""
    )


def _means_table(run: StoredRun, title: str, measure: str, form: str) -> str:
    """For each set, a curve's mean over the complete periods and all communities."""
    means: dict[str, dict[str, float | None]] = {}
    for row in run.read("trend_summary").to_pylist():
        if row["size_group"] == "all" and row["measure"] == measure:
            curve = " on ".join(filter(None, (row["relation"], row["state"])))
            means.setdefault(_set_name(row), {})[printable(curve)] = row["mean"]
    curves = sorted({curve for of_set in means.values() for curve in of_set})
    rows = [
        [name, *(_number(means[name].get(it), form) for it in curves)] for name in sorted(means)
    ]
    return aligned([title, *curves], rows) if rows else ""


def _verdicts(run: StoredRun) -> str:
    sets_by_verdict: dict[str, list[str]] = {}
    for row in run.read("lead_lag").to_pylist():
        sets_by_verdict.setdefault(verdict(row, run.info["study"]["period"]), []).append(
            _set_name(row)
        )
    lines = [paragraph(f"{'; '.join(names)}: {text}") for text, names in sets_by_verdict.items()]
    return "\n".join(["Does one relation lead another?", *lines]) if lines else ""
