"""Lists of all that is live at one time, turned into rows that have an `until`."""

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from coevo_spark.engine.frames import count_if, digest, look_up
from coevo_spark.errors import CoevoError
from coevo_spark.model.window import Calendar, Dates
from coevo_spark.reading.rows import FILTERED, LINK, NO_TIME, SELF_LINK
from coevo_spark.store.workspace import Workspace
from coevo_spark.timeline.periods import Periods, Span

_NEVER = -NO_TIME
_FEWEST_RETURNS = 20


def spells_file(rows_file: str) -> str:
    return f"{rows_file}-spells"


def keep_spells(
    workspace: Workspace, name: str, file: str, gaps: list[Span]
) -> tuple[str, list[str]]:
    """Writes a row for each run of lists that hold a pair or a member. Returns their digest, and
    notices."""
    engine, rows = workspace.engine, workspace.read_scratch(file)
    keys = ["key", "label"] if "label" in rows.columns else ["src", "dst"]
    lists = workspace.write_scratch(
        f"{file}-lists", _lists(rows, gaps), "time long, until long, is_list boolean, rows long"
    )
    count, times, listed = engine.collect(
        lists.agg(count_if(F.col("is_list")), F.count("*"), F.sum("rows"))
    )[0]
    engine.fit_to(listed or 0)
    parts = engine.slices(rows.where(f"status = {LINK}"), keys[0])
    ends = lists.select("time", "until")
    schema = f"status int, {keys[0]} int, {keys[1]} {dict(rows.dtypes)[keys[1]]}, time long"
    spells = workspace.write_scratch(
        spells_file(file),
        tuple(_spells(look_up(part, ends, "time"), keys) for part in parts),
        f"{schema}, until long, is_return boolean",
    )
    totals = F.count("*"), count_if(F.col("is_return")), digest(*keys, "time", "until")
    found, returns, hashed = engine.collect(spells.agg(*totals))[0]
    # Lists that were stamped row by row: each holds a sliver of all, and nothing lasts.
    is_slivers = returns >= _FEWEST_RETURNS and 10 * listed < count * (found - returns)
    if is_slivers and 100 * (listed - found) < returns:
        raise CoevoError(
            f"{name}: snapshots = true takes each of its {count:,} different times for a whole "
            f"list, but they have {listed / count:,.1f} rows on average, and hardly any row is in "
            "the next list. Give the rows of one list one time: name a column with its date in "
            'time, or set time = "file".'
        )
    notice = (
        f"In {name}, no row passes where at {times - count:,} of {times:,} times. Those count as "
        "times without a list, so nothing ends at them."
    )
    return hashed, [notice] * (count < times < 2 * count)


def first_list_notices(name: str, dates: Dates, calendar: Calendar, periods: Periods) -> list[str]:
    if not dates.span or dates.span[0] < periods.bounds[0]:
        return []
    return [
        f"The first list of {name} is from {calendar.show(dates.span[0])}, and all its ties count "
        "as starting then. If they may be older, set start to a time after that list."
    ]


def _lists(rows: DataFrame, gaps: list[Span]) -> DataFrame:
    """time, until, is_list, rows: what is listed at `time` is known to be live up to `until`.

    Rows that fail `where` may be of another log, and so make no list. One in a gap may be
    incomplete, and so ends nothing.
    """
    times = rows.where(f"status IN ({LINK}, {SELF_LINK}, {FILTERED}) AND time > {NO_TIME}L")
    times = times.groupBy("time").agg(
        F.expr(f"max(status != {FILTERED}) AS is_list"),
        count_if(F.col("status") == LINK).alias("rows"),
    )
    is_whole = ["is_list", *(f"(time < {start}L OR time >= {end}L)" for start, end in gaps)]
    later = (
        Window.partitionBy(F.lit(0))
        .orderBy(F.desc("time"))
        .rowsBetween(Window.unboundedPreceding, -1)
    )
    until = F.min(F.when(F.expr(" AND ".join(is_whole)), F.col("time"))).over(later)
    return times.withColumn("until", F.coalesce(until, F.lit(_NEVER)))


def _spells(listings: DataFrame, keys: list[str]) -> DataFrame:
    """Joins the listings of a pair where one lasts up to the next."""
    listings = listings.select("status", *keys, "time", "until").distinct()
    # As in `histories`, one window serves many pairs.
    window = Window.partitionBy(F.pmod(F.xxhash64(*keys), F.lit(4096))).orderBy(*keys, "time")
    before, after = (
        (shift(keys[0]).over(window) == F.col(keys[0]))
        & (shift(keys[1]).over(window) == F.col(keys[1]))
        for shift in (F.lag, F.lead)
    )
    flags = {
        "is_return": before,
        "goes_on": before & (F.lag("until").over(window) >= F.col("time")),
        "lasts": after & (F.lead("time").over(window) <= F.col("until")),
    }
    edges = listings.withColumns(
        {name: F.coalesce(flag, F.lit(False)) for name, flag in flags.items()}
    ).where("NOT (goes_on AND lasts)")
    until = F.when(F.col("lasts"), F.lead("until").over(window)).otherwise(F.col("until"))
    spells = edges.withColumn("until", until).where("NOT goes_on")
    return spells.withColumn("until", F.expr(f"nullif(until, {_NEVER}L)"))
