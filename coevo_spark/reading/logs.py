"""From the study's sources to keyed rows and their counts."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from coevo_spark.engine.frames import union
from coevo_spark.engine.threads import in_parallel, map_in_parallel
from coevo_spark.reading import row_counts
from coevo_spark.reading.nodes import all_nodes, settle_ids
from coevo_spark.reading.rejects import refusal, rejected_rows
from coevo_spark.reading.rows import BAD, LINK, SELF_LINK, Parsed, keyed_rows, parse, row_status
from coevo_spark.reading.sources import Opened, open_source
from coevo_spark.reading.where import columns_in
from coevo_spark.store.workspace import Workspace
from coevo_spark.study import Study


@dataclass(frozen=True)
class SharedSource:
    """A file or table that several relations read, each through its own `where`."""

    relations: list[str]
    read: int
    unused: int
    """The rows that pass no relation's filter."""


@dataclass(frozen=True)
class Logs:
    """What reading found. The rows and the ids are in the workspace's scratch files."""

    tallies: dict[str, row_counts.Tally]
    """By source."""
    time_formats: dict[str, str | None]
    """By source: the name of the format that its times were read in."""
    ids_digest: str
    notices: list[str] = field(default_factory=list)
    """Sentences for `check` and the report. They name no node and no path."""
    shared_sources: list[SharedSource] = field(default_factory=list)


def read_logs(workspace: Workspace, study: Study, frames: Mapping[str, Any]) -> Logs:
    names = list(study.sources)
    opened, _ = in_parallel(
        lambda: map_in_parallel(
            lambda name: _open(workspace, study, name, frames.get(name)), names
        ),
        lambda: workspace.engine.spark,  # the embedded engine starts while files are decoded
    )
    ids, parsed = in_parallel(
        lambda: settle_ids(workspace, opened),
        lambda: map_in_parallel(lambda at: parse(names[at], opened[at], study), range(len(names))),
    )
    sources = dict(zip(names, parsed, strict=True))
    nodes = all_nodes(workspace)
    judged = {
        name: sources[name].judged(texts, nodes) for name, texts in zip(names, ids, strict=True)
    }
    tallies = map_in_parallel(
        lambda name: _keep(workspace, study, name, sources[name], judged[name]), names
    )
    by_name = dict(zip(names, tallies, strict=True))
    _account_for_bad_rows(workspace, sources, judged, by_name)
    workspace.place("sources").delete()
    formats = {name: source.forms.get("time") for name, source in sources.items()}
    time_formats = {name: form.name if form else None for name, form in formats.items()}
    return Logs(by_name, time_formats, workspace.facts["nodes"]["digest"])


def _open(workspace: Workspace, study: Study, name: str, frame: Any) -> Opened:
    source = study.sources[name]
    wanted = source.column_keys() | columns_in(name, source.where)
    scratch = workspace.place(f"sources/{list(study.sources).index(name)}")
    return open_source(workspace.engine, name, source, wanted, frame, scratch)


def file_name(study: Study, name: str) -> str:
    return f"rows{list(study.sources).index(name)}"


def _keep(
    workspace: Workspace, study: Study, name: str, parsed: Parsed, judged: DataFrame
) -> row_counts.Tally:
    if relation := study.relations.get(name):
        rows = workspace.write_scratch(file_name(study, name), *keyed_rows(judged, relation))
        return row_counts.tally(workspace.engine, rows, relation, parsed.forms.get("time"), study)
    members = judged.select(row_status().alias("status"), "label", F.col("node_key").alias("key"))
    rows = workspace.write_scratch(
        file_name(study, name), members, "status int, label string, key int"
    )
    return row_counts.tally_members(workspace.engine, rows)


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
