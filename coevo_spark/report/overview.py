"""What the page and a notebook both open with: answers, cautions, row counts and sets."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from coevo_spark.report.answers import answers
from coevo_spark.report.cautions import cautions
from coevo_spark.report.data import ReportData
from coevo_spark.report.row_counts import LEFT_OUT, count_keys
from coevo_spark.report.selection import Selection
from coevo_spark.report.words import listed, number, percent, set_name
from coevo_spark.store.finished import StoredRun

_MOST_LISTED = 120
_SET_COLUMNS = ("communities", "nodes", "coverage", "largest", "modularity", "stability")


@cache
def templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("coevo_spark.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment


def overview(data: ReportData) -> dict[str, Any]:
    info, sets = data.run.info, data.all_sets[:_MOST_LISTED]
    kinds = ("rows", "group_rows", "attribute_rows")
    sources = [source for kind in kinds for source in info.get(kind, {}).items()][:_MOST_LISTED]
    keys = count_keys(info["rows"].values())
    return {
        "answers": answers(data),
        "colours": data.colours,
        "cautions": [
            f"The set {set_name(row)} {text}" for row in sets for text in cautions(data, row)
        ],
        "poor_sets": listed((set_name(row) for row in sets if cautions(data, row)), 4),
        "row_counts_header": ["Rows", *(LEFT_OUT.get(key, key) for key in keys)],
        "row_counts": [
            [data.names.get(name, name), *(number(counts.get(key)) for key in keys)]
            for name, counts in sources
        ],
        "sets_header": ["Community set", *_SET_COLUMNS],
        "sets": [
            [
                set_name(row),
                *((percent if key == "coverage" else number)(row.get(key)) for key in _SET_COLUMNS),
            ]
            for row in sets
        ],
        "unlisted_sets": len(data.all_sets) - len(sets),
    }


def notebook_summary(run: StoredRun, figures: list[str]) -> str:
    context = overview(ReportData(run, Selection.whole(run)))
    return templates().get_template("summary.html").render(context, figures=figures)
