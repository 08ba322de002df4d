"""The stage `read`: from the study's sources to keyed rows, accounts and periods."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from coevo_spark.engine.engine import Engine
from coevo_spark.engine.threads import map_in_parallel
from coevo_spark.errors import CoevoError, examples
from coevo_spark.reading import files, row_counts
from coevo_spark.reading.decoding import naming_source
from coevo_spark.reading.logs import Logs, file_name, read_logs
from coevo_spark.reading.rows import LINK
from coevo_spark.reading.spread import Spread, kept_rows, spread
from coevo_spark.reading.window import Calendar
from coevo_spark.store.workspace import Workspace
from coevo_spark.study import Study
from coevo_spark.timeline.periods import Periods


def require_sources(study: Study, frames: Mapping[str, Any]) -> None:
    if unknown := [name for name in frames if name not in study.sources]:
        raise CoevoError(
            f"frames names {examples(unknown)}, but the study has only "
            f"{examples(study.sources, 30)}."
        )
    sourceless = [
        name
        for name, source in study.sources.items()
        if not (source.path or source.table or frames.get(name) is not None)
    ]
    if sourceless:
        raise CoevoError(
            f"There is no source for {examples(sourceless, 30)}. Set path or table, "
            "or in Python give a DataFrame in frames."
        )


def input_stamps(engine: Engine, study: Study, frames: Mapping[str, Any]) -> list[Any] | None:
    """Names, sizes and times of all input files; None if a source has none to show a change."""
    if frames or not all(source.path for source in study.sources.values()):
        return None
    stamps = []
    for name, source in study.sources.items():
        with naming_source(name):
            place = engine.locate(source.path)
            found = files.find(place / "_delta_log" if files.is_delta_table(place) else place)
        stamps.append([(str(file), file.size, file.changed) for file in found])
    return stamps


def read(workspace: Workspace, study: Study, frames: Mapping[str, Any]) -> None:
    logs = read_logs(workspace, study, frames)
    _lay_out_periods(workspace, study, logs)
    workspace.facts |= {
        "digest": [logs.ids_digest, [tally.digest for tally in logs.tallies.values()]],
        "whole": {name: logs.tallies[name].is_whole for name in study.relations},
        "groups": {name: _group_accounts(logs.tallies[name]) for name in study.groups},
        "notices": logs.notices,
        "shared_sources": [vars(source) for source in logs.shared_sources],
    }


def _lay_out_periods(workspace: Workspace, study: Study, logs: Logs) -> None:
    tallies = logs.tallies
    calendar = Calendar(study, {name: tallies[name].dates for name in study.relations})
    periods = calendar.periods()

    def spread_of(name: str) -> Spread:
        kept = kept_rows(
            workspace.read_scratch(file_name(study, name)), study.relations[name], periods
        )
        return spread(workspace.engine, kept, periods, tallies[name].dates.covers)

    spreads = dict(zip(study.relations, map_in_parallel(spread_of, study.relations), strict=True))
    calendar.refuse_stretched(len(periods), {name: it.occupied for name, it in spreads.items()})
    workspace.write_table("periods", _period_rows(periods, calendar))
    workspace.facts |= {
        "bounds": periods.bounds,
        "complete": periods.complete,
        "rows": {name: tallies[name].accounts(it.kept) for name, it in spreads.items()},
        "times": {
            name: {
                "form": logs.time_formats[name],
                "dates": [calendar.show(edge) for edge in tallies[name].dates.span or ()],
                "resolution_seconds": it.resolution_seconds,
            }
            for name, it in spreads.items()
        },
    }


def _period_rows(periods: Periods, calendar: Calendar) -> list[dict[str, Any]]:
    edges = [None if calendar.is_elapsed else calendar.clock.wall(it) for it in periods.bounds]
    return [
        {"period": period, "start": start, "end": end, "complete": periods.complete[period]}
        for period, (start, end) in enumerate(pairwise(edges))
    ]


def _group_accounts(tally: row_counts.Tally) -> dict[str, int]:
    counts = tally.accounts(tally.by_status.get(LINK, 0))
    return {key: counts[key] for key in ("read", "filtered", "bad", "kept")}
