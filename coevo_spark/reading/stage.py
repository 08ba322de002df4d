"""The stage `read`: from the study's sources to kept rows, their accounts, and the timeline."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from itertools import groupby, pairwise
from typing import Any

from pyspark.sql import DataFrame

from coevo_spark.engine.together import collect_each
from coevo_spark.model import observation
from coevo_spark.model.relations import RelationInfo
from coevo_spark.model.rows import KeptRows, RowFacts
from coevo_spark.model.snapshots import first_list_notices, keep_spells
from coevo_spark.model.spread import Spread, slot_totals, spread
from coevo_spark.model.timeline import Timeline
from coevo_spark.model.window import Calendar
from coevo_spark.pipeline.stage import FRAMES, Input, stage
from coevo_spark.reading.logs import Logs, SharedSource, file_name, read_logs
from coevo_spark.reading.rejects import REJECTED
from coevo_spark.reading.rows import LINK, NO_TIME, kept_rows
from coevo_spark.store.schemas import Table
from coevo_spark.store.workspace import Rows, Workspace
from coevo_spark.study import Relation, Source, Study, Timed
from coevo_spark.study.model import ATTRIBUTES
from coevo_spark.study.section import AFTER_READING, Section
from coevo_spark.timeline.periods import Periods, PeriodSet

PERIODS = Table(
    "periods",
    "period int",
    "start timestamp_ntz, end timestamp_ntz, complete boolean",
    is_summary=True,
)


@dataclass(frozen=True)
class ReadFacts:
    rows: RowFacts
    timeline: Timeline
    time_formats: list[str | None]
    dates: list[list[str]]
    """By relation: its first and last link, as they are shown."""
    notices: list[str]
    shared_sources: list[SharedSource]

    def describe(self) -> dict[str, Any]:
        """Its part of run.json."""
        counts, names, recordings = self.rows.counts, self.rows.names, self.timeline.recordings
        return {
            "rows": {name: counts[name] for name in names},
            "group_rows": {name: counts[name] for name in self.rows.groups},
            "attribute_rows": {ATTRIBUTES: counts[ATTRIBUTES]} if self.rows.attributes else {},
            "times": {
                name: {
                    "form": self.time_formats[index],
                    "dates": self.dates[index],
                    "resolution_seconds": recordings[index].resolution_seconds,
                    "unobserved": _runs_left_out(self.timeline.observed[index]),
                    "static": recordings[index].static,
                }
                for index, name in enumerate(names)
            },
            "separate": [name for index, name in enumerate(names) if recordings[index].is_separate],
            "notices": self.notices,
            "shared_sources": [asdict(source) for source in self.shared_sources],
        }


def _input_settings(keys: Any) -> Any:
    """The study without the keys and the sections that only later stages read."""
    if isinstance(keys, dict):
        return {name: _input_settings(value) for name, value in keys.items()}
    if not isinstance(keys, Study | Source):
        return keys
    read = {
        name: _input_settings(value)
        for name, value in keys
        if AFTER_READING not in type(keys).model_fields[name].metadata
        and (isinstance(value, Source) or not isinstance(value, Section))
    }
    return type(keys).model_construct(**read)


@stage(
    "read",
    "reading the logs",
    inputs=[FRAMES],
    settings=_input_settings,
    tables=[PERIODS, REJECTED],
)
def read(workspace: Workspace, study: Study, frames: Mapping[str, Any]) -> ReadFacts:
    logs = read_logs(workspace, study, frames)
    relations = [_info(name, study, logs) for name in study.relations]
    memberships = {
        name: _info(name, study, logs) for name, keys in study.groups.items() if keys.time
    }
    timed = {info.name: info for info in relations} | memberships
    calendar = Calendar(study, {name: logs.tallies[name].dates for name in timed})
    periods = calendar.periods()
    window = (periods.bounds[0] if study.start else NO_TIME, periods.bounds[-1])
    notices = list(logs.notices)
    digests = [logs.ids_digest, *(tally.digest for tally in logs.tallies.values())]
    for name in (name for name, info in timed.items() if info.has_snapshots):
        digest, remarks = keep_spells(workspace, name, file_name(study, name), calendar.gaps(name))
        digests.append(digest)
        notices += remarks
        if name in study.relations:
            notices += first_list_notices(name, logs.tallies[name].dates, calendar, periods)

    def totals(info: RelationInfo) -> DataFrame:
        rows = workspace.read_scratch(file_name(study, info.name))
        return slot_totals(kept_rows(rows, info.is_state, window), info, periods)

    slots = collect_each(workspace.engine, [*map(totals, timed.values())])
    spreads = {
        name: spread(own, timed[name], periods, calendar.covers(name))
        for name, own in zip(timed, slots, strict=True)
    }
    for name, found in spreads.items():
        calendar.refuse_empty(name, found, logs.tallies[name].accounts(found.kept), periods)
    of_groups = {
        name: observation.group_recording(spreads.pop(name), calendar.covers(name))
        for name in memberships
    }
    recordings = [
        observation.recording(name, found, calendar, periods, name in logs.separate)
        for name, found in spreads.items()
    ]
    timeline = Timeline(
        relations, periods, recordings, study.period, calendar.clock.zone, of_groups
    )
    calendar.refuse_stretched(timeline, list(spreads.values()))
    rows = RowFacts(
        relations,
        list(study.groups),
        _counts(logs, spreads),
        window,
        calendar.is_elapsed,
        digests,
        memberships,
        dict(study.attributes.columns) if study.attributes else {},
    )
    workspace.write_table("periods", _period_rows(periods, calendar))
    return ReadFacts(
        rows,
        timeline,
        [logs.time_formats[name] for name in study.relations],
        [calendar.shown_dates(name) for name in study.relations],
        [*notices, *observation.notices(timeline, list(spreads.values()), calendar)],
        logs.shared_sources,
    )


ROWS = Input(read, KeptRows, needs_scratch=True, part=lambda facts: facts.rows)
TIMELINE = Input(read, lambda _, timeline: timeline, part=lambda facts: facts.timeline)


def _info(name: str, study: Study, logs: Logs) -> RelationInfo:
    source = study.sources[name]
    assert isinstance(source, Timed)
    return RelationInfo(
        name,
        is_state=source.is_state,
        directed=not isinstance(source, Relation) or source.directed,
        has_until=source.has_until,
        has_actions=bool(source.action),
        has_snapshots=source.snapshots,
        has_weights="weight" in source.column_keys(),
        is_whole=logs.tallies[name].is_whole,
    )


def _counts(logs: Logs, spreads: dict[str, Spread]) -> dict[str, dict[str, int]]:
    counts = {name: logs.tallies[name].accounts(found.kept) for name, found in spreads.items()}
    for name, tally in logs.tallies.items():
        every = tally.accounts(tally.by_status.get(LINK, 0))
        counts.setdefault(name, {key: every[key] for key in ("read", "filtered", "bad", "kept")})
    return counts


def _period_rows(periods: Periods, calendar: Calendar) -> Rows:
    edges = [None if calendar.is_elapsed else calendar.clock.wall(edge) for edge in periods.bounds]
    return [
        {"period": period, "start": start, "end": end, "complete": periods.complete[period]}
        for period, (start, end) in enumerate(pairwise(edges))
    ]


def _runs_left_out(periods: PeriodSet) -> list[list[int]]:
    """The first and last period of each run that is not in the set."""
    runs = groupby(range(len(periods.flags)), periods.flags.__getitem__)
    left_out = (list(run) for is_in, run in runs if not is_in)
    return [[run[0], run[-1]] for run in left_out]
