"""What `coevo check` shows: the input as it was read, and what it will not answer."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

from coevo_spark.analyses.lead_lag.limits import obstacle, shortest_lag
from coevo_spark.analyses.leads import design_of
from coevo_spark.analyses.precedence import out_of_reach
from coevo_spark.communities.methods import methods_of
from coevo_spark.communities.on_driver import Size
from coevo_spark.model.links import Links
from coevo_spark.pipeline.run import Run
from coevo_spark.report.summary import aligned, paragraph, periods_line, rows_table
from coevo_spark.report.words import printable


def describe(run: Run) -> str:
    links, graphs = run.prepare()
    read = run.read()
    sizes = [[name, f"{it['nodes']:,}", f"{it['edges']:,}"] for name, it in graphs.facts.items()]
    limits = [paragraph(text) for text in _limits(links, read.facts["times"], graphs.facts)]
    parts = (
        rows_table(read.facts["rows"]),
        read.facts["groups"] and rows_table(read.facts["groups"], "Groups"),
        "\n".join(["Times", *(_times_line(*item) for item in read.facts["times"].items())]),
        periods_line(read.read_table_on_driver("periods").to_pylist(), run.study.period),
        aligned(["Detection graphs", "nodes", "edges"], sizes) if sizes else "",
        "\n".join(["What a run will not answer", *limits])
        if limits
        else "Nothing stands in the way.",
    )
    return "\n\n".join(filter(None, parts))


def _times_line(name: str, times: dict[str, Any]) -> str:
    if not times["dates"]:
        return f"  {printable(name)}: no times; all links are initial stock"
    return f"  {printable(name)}: {' to '.join(times['dates'])}, read as {printable(times['form'])}"


def _limits(links: Links, times: dict[str, Any], graphs: dict[str, Any]) -> Iterator[str]:
    study = links.study
    for name, size in graphs.items():
        if not size["edges"]:
            yield (
                f"No communities in {name}: its detection graph is empty with "
                f"min_links = {study.relations[name].min_links}."
            )
        elif not all(map(Size(**size).fits_driver, methods_of(study.communities))):
            yield f"The detection graph of {name} outgrows this driver; it needs Apache Spark."
    if not study.groups and not (graphs and study.communities.methods):
        yield "No measures by community: nothing is detected, and no groups are given."
    for threshold in study.events.thresholds:
        if reason := out_of_reach(threshold, links.periods.complete_count):
            yield f"No events at {threshold} or above: {reason}."
            break
    if not (links.states and links.activities):
        yield "No overlap and no tie profile: they need both a state and an activity."
    if len(links.names) < 2:
        yield "No precedence and no lead-lag test: they need two relations."
        return
    design = design_of(links, [], times)
    pairs = combinations(range(len(links.names)), 2)
    for reason in dict.fromkeys(obstacle(design, a, b) for a, b in pairs):
        if reason:
            yield f"No lead-lag test: {reason}."
    for at, name in enumerate(links.names):
        if not obstacle(design, at, at) and (lag := shortest_lag(design, at, at)) > 1:
            yield f"No lead of under {lag} periods with {name}: its times are too coarse."
