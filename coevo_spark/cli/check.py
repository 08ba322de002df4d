"""What `coevo check` shows: the input as it was read, and what it will not answer."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

from coevo_spark.analyses.events.events import why_no_events
from coevo_spark.analyses.lead_lag.design import design_of
from coevo_spark.analyses.lead_lag.limits import obstacle, shortest_lag
from coevo_spark.communities.detection_graphs import GRAPHS, DetectionGraph
from coevo_spark.communities.methods import methods_of
from coevo_spark.model.timeline import Timeline
from coevo_spark.pipeline.runner import Runner
from coevo_spark.reading.stage import read
from coevo_spark.report.summary import aligned, paragraph, periods_line, rows_table
from coevo_spark.report.words import printable
from coevo_spark.study import Study


def describe(runner: Runner) -> str:
    graphs, logs = runner.value(GRAPHS).bases, runner.output(read)
    timeline, info = logs.facts.timeline, logs.facts.describe()
    sizes = [
        [timeline.names[graph.relation], f"{graph.size.nodes:,}", f"{graph.size.edges:,}"]
        for graph in graphs
    ]
    limits = [paragraph(text) for text in _limits(runner.study, timeline, graphs)]
    notices = [paragraph(text) for text in info["notices"]]
    parts = (
        rows_table(info["rows"]),
        info["group_rows"] and rows_table(info["group_rows"], "Groups"),
        "\n".join(["Times", *(_times_line(*item) for item in info["times"].items())]),
        periods_line(logs.workspace.read_table_on_driver("periods").to_pylist(), timeline.period),
        sizes and aligned(["Detection graphs", "nodes", "edges"], sizes),
        notices and "\n".join(["Worth a look", *notices]),
        limits and "\n".join(["What a run will not answer", *limits]),
        not (limits or notices) and "Nothing stands in the way.",
    )
    return "\n\n".join(part for part in parts if isinstance(part, str))


def _times_line(name: str, times: dict[str, Any]) -> str:
    if not times["dates"]:
        return f"  {printable(name)}: no link has a time"
    return f"  {printable(name)}: {' to '.join(times['dates'])}, read as {printable(times['form'])}"


def _limits(study: Study, timeline: Timeline, graphs: list[DetectionGraph]) -> Iterator[str]:
    names, methods = timeline.names, methods_of(study.communities)
    for graph in graphs:
        name = names[graph.relation]
        if not graph.size.edges:
            yield (
                f"No communities in {name}: its detection graph is empty with "
                f"min_links = {graph.min_links}."
            )
        for method in methods if graph.size.edges else ():
            if not graph.size.fits_driver(method):
                need = (
                    "Apache Spark"
                    if method.runs_on_cluster
                    else "more memory, or a higher min_links"
                )
                yield f"{method.title} on {name} outgrows this driver; it needs {need}."
    if not study.groups and not (graphs and methods):
        yield "No measures by community: nothing is detected, and no groups are given."
    yield from _event_limits(study, timeline)
    if not (timeline.states and timeline.activities):
        yield "No overlap and no tie profile: they need both a state and an activity."
    if len(names) < 2:
        yield "No precedence and no lead-lag test: they need two relations."
        return
    design = design_of(timeline, [], study.lead_lag)
    pairs = combinations(range(len(names)), 2)
    for reason in dict.fromkeys(obstacle(design, a, b) for a, b in pairs):
        if reason:
            yield f"No lead-lag test: {reason}."
    for index, name in enumerate(names):
        if not obstacle(design, index, index) and (lag := shortest_lag(design, index, index)) > 1:
            yield f"No lead of under {lag} periods with {name}: its times are too coarse."


def _event_limits(study: Study, timeline: Timeline) -> list[str]:
    limits = {}
    for index, recording in enumerate(timeline.recordings):
        for threshold in study.events.thresholds:
            if reason := why_no_events(timeline, threshold, index):
                which = "and no slope" if recording.static else f"at {threshold} or above"
                limits[reason] = f"No events {which}: {reason}."
                break
    return list(limits.values())
