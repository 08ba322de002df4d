"""From the study's sources to keyed rows and their counts."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pyspark.sql import DataFrame

from coevo_spark.engine.frames import union
from coevo_spark.engine.threads import in_parallel, map_in_parallel
from coevo_spark.reading import id_checks, people, row_counts
from coevo_spark.reading.nodes import Nodes, assign_keys
from coevo_spark.reading.rejects import refusal, rejected_rows
from coevo_spark.reading.repeats import rows_checked_for_repeats
from coevo_spark.reading.rows import BAD, FILTERED, LINK, SELF_LINK, Parsed, parse
from coevo_spark.reading.shared_sources import SharedSource, Sources
from coevo_spark.reading.sources import Opened
from coevo_spark.reading.totals import with_summary_faults
from coevo_spark.store.workspace import Workspace
from coevo_spark.study import Relation, Study


@dataclass(frozen=True)
class Logs:
    """What reading found. The rows and the ids are in the workspace's scratch files."""

    tallies: dict[str, row_counts.Tally]
    """By source."""
    time_formats: dict[str, str | None]
    """By source: the name of the format that its times were read in."""
    ids_digest: str
    notices: list[str]
    """Sentences for `check` and the report. They name no node and no path."""
    shared_sources: list[SharedSource]
    separate: list[str]
    """The relations that share no node with any other, which `separate_nodes` allows."""


def read_logs(workspace: Workspace, study: Study, frames: Mapping[str, Any]) -> Logs:
    names, engine = list(study.sources), workspace.engine
    all_sources = Sources(workspace, study, frames)
    opened, _ = in_parallel(
        all_sources.open,
        lambda: engine.spark,  # the embedded engine starts while files are decoded
    )
    nodes = assign_keys(workspace, opened, ignore_case=study.id_case == "ignore")
    marked = dict(zip(names, with_summary_faults(opened, nodes.has_labels), strict=True))
    parsed = map_in_parallel(lambda name: parse(name, marked[name], study), names)
    sources = dict(zip(names, parsed, strict=True))
    judged = {name: sources[name].judged(nodes, index) for index, name in enumerate(names)}
    kept = map_in_parallel(
        lambda name: _keep(workspace, study, name, sources[name], judged[name]), names
    )
    formats = {name: source.forms.get("time") for name, source in sources.items()}
    tallies = row_counts.tallies(engine, study, dict(zip(names, kept, strict=True)), formats)
    _account_for_bad_rows(workspace, sources, judged, tallies)
    notices, separate = _check_ids(workspace, study, opened, nodes, tallies)
    for name in names[len(study.relations) :]:
        rows = workspace.read_scratch(file_name(study, name))
        notices += people.spelling_notices(engine, name, rows)
        if name not in study.groups:
            people.keep_attributes(workspace, sources[name].source, rows)
    shared = all_sources.count_shared(nodes.has_labels)
    workspace.place("sources").delete()
    time_formats = {name: form.name if form else None for name, form in formats.items()}
    return Logs(tallies, time_formats, nodes.digest, notices, shared, separate)


def _check_ids(
    workspace: Workspace,
    study: Study,
    sources: list[Opened],
    nodes: Nodes,
    tallies: dict[str, row_counts.Tally],
) -> tuple[list[str], list[str]]:
    """The notices, and the separate relations. The likelier causes of those are tried first."""
    if nodes.has_padding:
        id_checks.check_leading_zeros(workspace, sources, nodes)
    partly_used = {
        name: workspace.read_scratch(file_name(study, name))
        for name, tally in tallies.items()
        if tally.by_status.keys() & {FILTERED, BAD}
    }
    used = id_checks.used_ids(workspace.engine, study, nodes, partly_used)
    is_open = nodes.has_case and study.id_case is None
    notices = id_checks.case_notices(workspace.engine, study, used) if is_open else []
    if study.attributes:
        notices += id_checks.attribute_notices(workspace.engine, study, used)
    return notices, id_checks.separate_relations(workspace.engine, study, used)


def rows_file(source: int) -> str:
    """The scratch file of a source's rows, by its position in the study."""
    return f"rows{source}"


def file_name(study: Study, name: str) -> str:
    return rows_file(list(study.sources).index(name))


def _keep(
    workspace: Workspace, study: Study, name: str, parsed: Parsed, judged: DataFrame
) -> DataFrame:
    file, settings = file_name(study, name), study.sources[name]
    scratch = f"sources/{file}"
    if isinstance(settings, Relation):
        keyed = rows_checked_for_repeats(workspace, scratch, parsed.source, settings, judged)
    else:
        keyed = people.keyed_rows(workspace, scratch, parsed, judged)
    return workspace.write_scratch(file, *keyed)


def _account_for_bad_rows(
    workspace: Workspace,
    sources: dict[str, Parsed],
    judged: dict[str, DataFrame],
    tallies: dict[str, row_counts.Tally],
) -> None:
    rejected: list[DataFrame] = []
    for name, parsed in sources.items():
        counts = tallies[name].by_status
        if BAD in counts:
            rejected.append(
                rejected_rows(workspace, f"sources/bad{len(rejected)}", name, parsed, judged[name])
            )
            may_skip = bool(counts.keys() & {LINK, SELF_LINK})
            if parsed.source.settings.bad_rows == "fail" or not may_skip:
                raise refusal(parsed, rejected[-1], counts[BAD], sum(counts.values()), may_skip)
    workspace.write_table("rejected", union(rejected) if rejected else [])
