"""What `coevo check` shows: the input as it was read, and what it will not answer."""

from collections.abc import Iterator
from typing import Any

from pyspark.sql import functions as F

from coevo_spark.cli.foresight import limits
from coevo_spark.communities.detect import detect
from coevo_spark.communities.detection_graphs import GRAPHS, DetectionGraph
from coevo_spark.model.timeline import Timeline
from coevo_spark.pipeline.runner import Runner
from coevo_spark.reading.stage import ROWS, read
from coevo_spark.report.summary import aligned, paragraph, periods_line, rows_table, sets_table
from coevo_spark.report.words import printable
from coevo_spark.study import Study

# Up to here, finding the communities takes seconds. Only small graphs have too few of them.
_MOST_EDGES, _MOST_LINKS = 30_000, 500_000


def describe(runner: Runner) -> str:
    graphs, logs = runner.value(GRAPHS).bases, runner.output(read)
    timeline, info = logs.facts.timeline, logs.facts.describe()
    sizes = [
        [timeline.names[graph.relation], f"{graph.size.nodes:,}", f"{graph.size.edges:,}"]
        for graph in graphs
    ]
    sets = _sets(runner, graphs)
    unanswered = [paragraph(text) for text in limits(runner.study, timeline, graphs, sets)]
    notices = [paragraph(text) for text in (*info["notices"], *_lost_rows(info, runner.study))]
    parts = (
        rows_table(info["rows"]),
        info["group_rows"] and _groups(runner, info["group_rows"], timeline),
        info["attribute_rows"] and _attributes(runner),
        "\n".join(["Times", *(_times_line(*item) for item in info["times"].items())]),
        periods_line(logs.workspace.read_table_on_driver("periods").to_pylist(), timeline.period),
        sizes and aligned(["Detection graphs", "nodes", "edges"], sizes),
        sets and sets_table(sets),
        notices and "\n".join(["Worth a look", *notices]),
        unanswered and "\n".join(["What a run will not answer", *unanswered]),
        not (unanswered or notices) and "Nothing stands in the way.",
    )
    return "\n\n".join(part for part in parts if isinstance(part, str))


def _sets(runner: Runner, graphs: list[DetectionGraph]) -> list[dict[str, Any]]:
    is_small = (
        sum(graph.size.edges for graph in graphs) <= _MOST_EDGES
        and runner.value(ROWS).facts.links <= _MOST_LINKS
    )
    if not is_small or runner.study.communities.strategy == "distributed":
        return []
    return list(runner.output(detect).workspace.read_table_on_driver("sets").to_pylist())


def _times_line(name: str, times: dict[str, Any]) -> str:
    if not times["dates"]:
        return f"  {printable(name)}: no link has a time"
    return f"  {printable(name)}: {' to '.join(times['dates'])}, read as {printable(times['form'])}"


def _groups(runner: Runner, counts: dict[str, dict[str, int]], timeline: Timeline) -> str:
    rows, lines = runner.value(ROWS), [rows_table(counts, "Groups")]
    for name in counts:
        sums = [F.count_distinct("label"), F.count_distinct("node")]
        if name in rows.facts.dated_groups:
            members = rows.given_stays(name, timeline.periods)
            sums += [
                F.count(F.when(F.col("since") > 0, 1)),
                F.count(F.when(F.col("until") < len(timeline.periods), 1)),
            ]
        else:
            members = rows.given_members(name)
        groups, people, *moves = runner.engine.collect(members.agg(*sums))[0]
        kind = (
            "dated, with {:,} joins and {:,} leaves after the first period".format(*moves)
            if moves
            else "fixed"
        )
        lines.append(paragraph(f"{name}: {groups:,} groups of {people:,} people, {kind}"))
    return "\n".join(lines)


def _attributes(runner: Runner) -> str:
    rows = runner.value(ROWS)
    lines = []
    for index, (name, kind) in enumerate(rows.facts.attributes.items()):
        sums = F.count(f"a{index}"), F.count_distinct(f"a{index}")
        people, values = runner.engine.collect(rows.attributes().agg(*sums))[0]
        lines.append([name, kind, f"{people:,}", f"{values:,}"])
    return aligned(["Attributes", "kind", "people", "values"], lines)


def _lost_rows(info: dict[str, Any], study: Study) -> Iterator[str]:
    for name, counts in (info["rows"] | info["group_rows"] | info["attribute_rows"]).items():
        if counts["bad"] > 0.05 * (counts["read"] - counts["filtered"]):
            yield (
                f"{name} skips {counts['bad']:,} of its {counts['read']:,} rows as bad. So many "
                "point to a wrong key: take out bad_rows, and check again to see the cause."
            )
        late = counts.get("outside_window", 0)
        if late > 0.1 * counts["kept"] and not (study.start or study.end):
            yield (
                f"{late:,} rows of {name} come after the last link of any activity, where the "
                "study ends, and are left out. Set end to take them in."
            )
