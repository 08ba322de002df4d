"""What each stage depends on. `--resume` reuses a stage whose fingerprint is unchanged."""

from typing import Any

from coevo_spark.store.stages import fingerprint
from coevo_spark.study import Study

_DETECTION_KEYS = {"min_links", "detect", "detect_at"}


def of_reading(study: Study, input_stamps: list[Any]) -> str:
    sources = [
        (name, source.model_dump(exclude={*_DETECTION_KEYS, "path"}))
        for name, source in study.sources.items()
    ]
    return fingerprint(study.period, study.timezone, study.start, study.end, sources, input_stamps)


def of_analysis(study: Study, read: dict[str, Any]) -> dict[str, str]:
    """`read` holds the facts of that stage, so the same rows in a new file change nothing."""
    keys = {*_DETECTION_KEYS, "kind", "directed"}
    relations = [(name, it.model_dump(include=keys)) for name, it in study.relations.items()]
    graphs = fingerprint(
        read["digest"], read["bounds"][-1], read["rows"], study.timezone, relations
    )
    detect = fingerprint(
        graphs, list(study.groups), study.communities.model_dump(exclude={"strategy"})
    )
    network = fingerprint(graphs, read["bounds"], read["complete"], study.tie_profile)
    measure = fingerprint(detect, network, study.events.state_signal)
    return {
        "graphs": graphs,
        "detect": detect,
        "network": network,
        "measure": measure,
        "trends": measure,
        "events": fingerprint(measure, study.events.thresholds),
        "lead_lag": fingerprint(measure, read["times"], study.lead_lag),
    }
