"""What the page and a notebook both open with: answers, cautions, and the accounts."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from coevo_spark.report.answers import LEFT_OUT, answers
from coevo_spark.report.cautions import cautions
from coevo_spark.report.data import ReportData
from coevo_spark.report.selection import Selection
from coevo_spark.report.words import number, percent, set_name
from coevo_spark.store.finished import StoredRun

_MOST_LISTED = 120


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
    info = data.run.info
    every = data.shown(data.run.read("sets"))
    sets = every[:_MOST_LISTED]
    return {
        "answers": answers(data),
        "colours": data.colours,
        "cautions": [(set_name(it), text) for it in sets for text in cautions(data, it)],
        "accounts_header": ["Rows", "read", *LEFT_OUT.values(), "kept"],
        "accounts": [
            [data.names[name], *(number(it.get(key)) for key in ("read", *LEFT_OUT, "kept"))]
            for name, it in [*info["rows"].items(), *info["group_rows"].items()][:_MOST_LISTED]
        ],
        "sets_header": [
            "Community set",
            "communities",
            "nodes",
            "coverage",
            "largest",
            "modularity",
        ],
        "sets": [
            [
                set_name(it),
                *(number(it[key]) for key in ("communities", "nodes")),
                percent(it["coverage"]),
                *(number(it[key]) for key in ("largest", "modularity")),
            ]
            for it in sets
        ],
        "unlisted_sets": len(every) - len(sets),
    }


def notebook_summary(run: StoredRun, figures: list[str]) -> str:
    context = overview(ReportData(run, Selection.whole(run)))
    return templates().get_template("summary.html").render(context, figures=figures)
