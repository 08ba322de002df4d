"""The stage `read`: from the study's sources to keyed rows, accounts and periods."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from coevo_spark.concurrency import each, side_by_side
from coevo_spark.engine.engine import Engine
from coevo_spark.errors import CoevoError, examples
from coevo_spark.frames import union
from coevo_spark.reading import accounts, files
from coevo_spark.reading.nodes import all_nodes, settle_ids
from coevo_spark.reading.rejects import refusal, rejected_rows
from coevo_spark.reading.rows import BAD, LINK, SELF_LINK, Parsed, keyed_rows, parse, row_status
from coevo_spark.reading.sources import Opened, open_source
from coevo_spark.reading.staging import blaming
from coevo_spark.reading.where import columns_in
from coevo_spark.reading.window import Calendar
from coevo_spark.store.stage import Stage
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
        with blaming(name):
            place = engine.locate(source.path)
            found = files.find(place / "_delta_log" if files.is_delta_table(place) else place)
        stamps.append([(str(file), file.size, file.changed) for file in found])
    return stamps


def read_logs(stage: Stage, study: Study, frames: Mapping[str, Any]) -> None:
    names = list(study.sources)
    opened, _ = side_by_side(
        lambda: each(lambda name: _open(stage, study, name, frames.get(name)), names),
        lambda: stage.engine.spark,  # the embedded engine starts while files are decoded
    )
    ids, parsed = side_by_side(
        lambda: settle_ids(stage, opened),
        lambda: each(lambda at: parse(names[at], opened[at], study), range(len(names))),
    )
    sources = dict(zip(names, parsed, strict=True))
    nodes = all_nodes(stage)
    judged = {
        name: sources[name].judged(texts, nodes) for name, texts in zip(names, ids, strict=True)
    }
    tallies = each(lambda name: _keep(stage, study, name, sources[name], judged[name]), names)
    by_name = dict(zip(names, tallies, strict=True))
    _account_for_bad_rows(stage, sources, judged, by_name)
    stage.place("sources").delete()
    _lay_out_periods(stage, study, sources, by_name)
    stage.facts |= {
        "digest": [stage.facts["nodes"]["digest"], [tally.digest for tally in tallies]],
        "whole": {name: by_name[name].is_whole for name in study.relations},
        "groups": {name: _group_accounts(by_name[name]) for name in study.groups},
    }


def _open(stage: Stage, study: Study, name: str, frame: Any) -> Opened:
    source = study.sources[name]
    wanted = source.column_keys() | columns_in(name, source.where)
    scratch = stage.place(f"sources/{list(study.sources).index(name)}")
    return open_source(stage.engine, name, source, wanted, frame, scratch)


def file_name(study: Study, name: str) -> str:
    return f"rows{list(study.sources).index(name)}"


def _keep(
    stage: Stage, study: Study, name: str, parsed: Parsed, judged: DataFrame
) -> accounts.Tally:
    if relation := study.relations.get(name):
        rows = stage.keep(file_name(study, name), *keyed_rows(judged, relation))
        return accounts.tally(stage.engine, rows, relation, parsed.forms.get("time"), study)
    members = judged.select(row_status().alias("status"), "label", F.col("node_key").alias("key"))
    rows = stage.keep(file_name(study, name), members, "status int, label string, key int")
    return accounts.tally_members(stage.engine, rows)


def _account_for_bad_rows(
    stage: Stage,
    sources: dict[str, Parsed],
    judged: dict[str, DataFrame],
    tallies: dict[str, accounts.Tally],
) -> None:
    rejected: list[DataFrame] = []
    for name, parsed in sources.items():
        counts = tallies[name].by_status
        if BAD in counts:
            rejected.append(
                rejected_rows(stage, f"sources/bad{len(rejected)}", name, parsed, judged[name])
            )
            may_skip = bool(counts.keys() & {LINK, SELF_LINK})
            if parsed.source.settings.bad_rows == "fail" or not may_skip:
                raise refusal(parsed, rejected[-1], counts[BAD], sum(counts.values()), may_skip)
    stage.store("rejected", union(rejected) if rejected else [])


def _lay_out_periods(
    stage: Stage, study: Study, sources: dict[str, Parsed], tallies: dict[str, accounts.Tally]
) -> None:
    calendar = Calendar(study, {name: tallies[name].dates for name in study.relations})
    periods = calendar.periods()

    def spread(name: str) -> accounts.Spread:
        kept = accounts.kept_rows(
            stage.kept(file_name(study, name)), study.relations[name], periods
        )
        return accounts.spread(stage.engine, kept, periods, tallies[name].dates.covers)

    spreads = dict(zip(study.relations, each(spread, study.relations), strict=True))
    calendar.refuse_stretched(len(periods), {name: it.occupied for name, it in spreads.items()})
    stage.store("periods", _period_rows(periods, calendar))
    stage.facts |= {
        "bounds": periods.bounds,
        "complete": periods.complete,
        "rows": {name: tallies[name].accounts(it.kept) for name, it in spreads.items()},
        "times": {
            name: {
                "form": form.name if (form := sources[name].forms.get("time")) else None,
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


def _group_accounts(tally: accounts.Tally) -> dict[str, int]:
    counts = tally.accounts(tally.by_status.get(LINK, 0))
    return {key: counts[key] for key in ("read", "filtered", "bad", "kept")}
