"""Counts a source's rows, and sums up its times."""

from dataclasses import dataclass, replace

from pyspark.sql import DataFrame, Row
from pyspark.sql import functions as F

from coevo_spark.engine.engine import Engine
from coevo_spark.engine.frames import digest
from coevo_spark.engine.together import collect_each
from coevo_spark.errors import CoevoError
from coevo_spark.model.window import Dates
from coevo_spark.reading.rows import BAD, FILTERED, LINK, NO_TIME, REPEATED, SELF_LINK
from coevo_spark.reading.times.form import TimeForm
from coevo_spark.reading.times.future import refuse_future
from coevo_spark.study import Study, Timed
from coevo_spark.timeline.clock import Clock

_MOST_LINKS = 1e19  # twice this still fits the decimals in which weights are summed


@dataclass(frozen=True)
class Tally:
    by_status: dict[int, int]
    dates: Dates
    is_whole: bool
    """Whether all weights are whole numbers that sum within a long."""
    digest: str
    """Of the rows, in any order."""

    def accounts(self, kept: int) -> dict[str, int]:
        count = self.by_status.get
        return {
            "read": sum(self.by_status.values()),
            "filtered": count(FILTERED, 0),
            "bad": count(BAD, 0),
            "self_links": count(SELF_LINK, 0),
            **({"repeated": count(REPEATED, 0)} if count(REPEATED) else {}),
            "outside_window": count(LINK, 0) - kept,
            "kept": kept,
        }


def tallies(
    engine: Engine, study: Study, rows: dict[str, DataFrame], forms: dict[str, TimeForm | None]
) -> dict[str, Tally]:
    """All are by source."""
    found = collect_each(engine, [_totals(own, study) for own in rows.values()])
    return {
        name: _tally(totals, name, forms[name], study)
        for name, totals in zip(rows, found, strict=True)
    }


def _totals(rows: DataFrame, study: Study) -> DataFrame:
    weight = "links" in rows.columns
    clock = Clock(study.timezone)
    start = clock.instant(study.start) if study.start else NO_TIME + 1
    end = clock.instant(study.end) if study.end else -NO_TIME
    dated = f"CASE WHEN time > {NO_TIME}L THEN time END"
    inside = f"CASE WHEN time >= {start}L AND time < {end}L THEN time END"
    sums = [
        "count(*) AS rows",
        *(f"{edge}({dated}) AS {edge}_dated" for edge in ("min", "max")),
        *(f"{edge}({inside}) AS {edge}_inside" for edge in ("min", "max")),
        "max(links % 1) = 0 AS whole" if weight else "true AS whole",
        f"sum(CAST({'links' if weight else 1} AS DOUBLE)) AS total",
    ]
    # As text where a value can be null, which a hash passes over, or a decimal.
    values = (
        column
        if column in ("src", "dst", "time")
        else F.coalesce(F.col(column).cast("string"), F.lit(""))
        for column in rows.columns
        if column != "status"
    )
    hashed = digest(*values).alias("digest")
    if "time" not in rows.columns:
        rows = rows.withColumn("time", F.lit(NO_TIME))
    return rows.groupBy("status").agg(*map(F.expr, sums), hashed)


def _tally(totals: list[Row], name: str, form: TimeForm | None, study: Study) -> Tally:
    settings, by_status = study.sources[name], {row.status: row.rows for row in totals}
    dates = Dates(None, None, form.covers if form else None, bool(form and form.is_elapsed))
    links = next((row for row in totals if row.status == LINK), None)
    if links is None:
        return Tally(by_status, dates, True, "")
    if links.min_inside is not None:
        dates = replace(dates, inside=(links.min_inside, links.max_inside))
    if form and isinstance(settings, Timed) and links.min_dated is not None:
        dates = replace(dates, span=(span := (links.min_dated, links.max_dated)))
        refuse_future(name, settings.time, span, form, study)
    if links.total >= _MOST_LINKS:
        raise CoevoError(
            f"The weights in {settings.column_keys()['weight']!r} sum to {links.total:.3g}, and "
            f"the limit is {_MOST_LINKS:g}. Give them in a larger unit."
        )
    is_whole = links.whole and links.total < 1e15
    return Tally(by_status, dates, is_whole, f"{links.rows}:{links.digest}")
