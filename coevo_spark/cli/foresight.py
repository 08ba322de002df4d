"""What a run will not answer, as far as that shows before any analysis."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

from coevo_spark.analyses.events.events import why_no_events
from coevo_spark.analyses.lead_lag.design import design_of
from coevo_spark.analyses.lead_lag.limits import LEAST_COMMUNITIES, obstacle, shortest_lag
from coevo_spark.communities.detection_graphs import DetectionGraph
from coevo_spark.communities.methods import methods_of
from coevo_spark.communities.tracking.settings import DatedSettings
from coevo_spark.communities.tracking.steps import whole_steps
from coevo_spark.communities.tracking.verdict import LEAST_STEPS
from coevo_spark.model.timeline import Timeline
from coevo_spark.study import Study
from coevo_spark.timeline.length import PeriodLength


def limits(
    study: Study, timeline: Timeline, graphs: list[DetectionGraph], sets: list[dict[str, Any]]
) -> Iterator[str]:
    """`sets` are the rows of that table, if the communities have been found."""
    yield from _of_detection(study, timeline, graphs)
    yield from _of_events(study, timeline)
    if not (timeline.states and timeline.activities):
        yield "No overlap and no tie profile: they need both a state and an activity."
    if len(timeline.names) < 2:
        yield "No precedence and no lead-lag test: they need two relations."
    else:
        yield from _of_lead_lag(study, timeline)
        yield from _of_few_communities(study, sets)
    yield from _of_tracking(study, timeline)
    yield from _of_predictors(study, timeline)


def _of_detection(study: Study, timeline: Timeline, graphs: list[DetectionGraph]) -> Iterator[str]:
    methods = methods_of(study.communities)
    for graph in graphs:
        name = timeline.names[graph.relation]
        if not graph.size.edges:
            remedy = "Lower min_links." if graph.min_links > 1 else ""
            if timeline.relations[graph.relation].can_end:
                remedy = "Only ties live at the window's end count; see detect_at."
            yield (
                f"No communities in {name}: its detection graph is empty with "
                f"min_links = {graph.min_links}. {remedy}"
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


def _of_events(study: Study, timeline: Timeline) -> list[str]:
    found = {}
    for index, recording in enumerate(timeline.recordings):
        for threshold in study.events.thresholds:
            if reason := why_no_events(timeline, threshold, index):
                which = "and no slope" if recording.static else f"at {threshold} or above"
                found[reason] = f"No events {which}: {reason}."
                break
    return list(found.values())


def _of_lead_lag(study: Study, timeline: Timeline) -> Iterator[str]:
    design = design_of(timeline, [], study.lead_lag)
    pairs = combinations(range(len(timeline.names)), 2)
    for reason in dict.fromkeys(obstacle(design, a, b) for a, b in pairs):
        if reason:
            yield f"No lead-lag test: {reason}."
    for index, name in enumerate(timeline.names):
        if not obstacle(design, index, index) and (lag := shortest_lag(design, index, index)) > 1:
            yield f"No lead of under {lag} periods with {name}: its times are too coarse."


def _of_few_communities(study: Study, sets: list[dict[str, Any]]) -> Iterator[str]:
    counts = [row["communities"] for row in sets if row["steps"] is None]
    few = [count for count in counts if count < LEAST_COMMUNITIES]
    if few and len(few) == len(counts):
        yield (
            f"No lead-lag test: it needs {LEAST_COMMUNITIES} communities in one set, and the most "
            f"is {max(few)}. The order between the same two people needs no communities."
        )
    elif few:
        yield (
            f"No lead-lag test in {len(few)} of the {len(counts)} fixed sets: they have fewer "
            f"than {LEAST_COMMUNITIES} communities."
        )


def _of_tracking(study: Study, timeline: Timeline) -> Iterator[str]:
    keys = DatedSettings.of(study).tracking
    for name in keys.relations if keys else ():
        assert keys
        index = timeline.names.index(name)
        steps = len(whole_steps(timeline, index, keys.every, keys.window))
        if static := timeline.recordings[index].static:
            yield f"No change in the tracked communities of {name}: {static}."
        elif steps < LEAST_STEPS:
            shorter = range(keys.every - 1, 0, -1)
            fitting = (
                each
                for each in shorter
                if len(whole_steps(timeline, index, each, each)) >= LEAST_STEPS
            )
            remedy = (
                f"every = {every} in [tracking] gives enough"
                if (every := next(fitting, 0))
                else "It takes more periods"
            )
            yield (
                f"Little to track in {name}: with every = {keys.every} it has {steps} whole "
                f"step{'s' * (steps != 1)}, and a test of change needs {LEAST_STEPS}. {remedy}."
            )


def _of_predictors(study: Study, timeline: Timeline) -> Iterator[str]:
    if study.predictors is None:
        return
    if not timeline.activities:
        yield "No model of who links to whom, or of who quits: they need an activity."
        return
    period = PeriodLength.parse(timeline.period).mean
    silence = study.predictors.silence or study.predictors.memory
    periods = PeriodLength.parse(silence).mean / period if silence else 4
    if len(timeline.periods) < periods + 1:
        yield (
            f"No model of who quits: that takes a period with links and then {periods:.3g} of "
            f"silence, and the study has {len(timeline.periods)} periods."
        )
