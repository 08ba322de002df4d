"""Small DataFrame idioms that several steps share."""

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Any

from pyspark.sql import Column, DataFrame, Window, WindowSpec
from pyspark.sql import functions as F


def union(frames: Iterable[DataFrame]) -> DataFrame:
    return reduce(lambda first, second: first.unionByName(second), frames)


def look_up(rows: DataFrame, table: DataFrame, on: str | list[str]) -> DataFrame:
    """An inner join of many `rows` with a smaller `table`.

    The embedded engine holds a join's left side in memory, so the smaller side goes there.
    """
    return table.join(rows, on, "inner")


def pick(index: Column | str, values: Sequence[Any]) -> Column:
    """values[index]. Users' names get into a query only like this, as literals."""
    return mapped(index, list(enumerate(values)))


def position(column: str, values: Sequence[Any]) -> Column:
    """The reverse of `pick`."""
    return mapped(column, [(value, index) for index, value in enumerate(values)])


def mapped(column: Column | str, pairs: Sequence[tuple[Any, Any]]) -> Column:
    """The second value of the pair whose first is in the column, or null."""
    key = F.col(column) if isinstance(column, str) else column
    value = F.when(key == F.lit(pairs[0][0]), F.lit(pairs[0][1]))
    for old, new in pairs[1:]:
        value = value.when(key == F.lit(old), F.lit(new))
    return value


def count_if(condition: Column) -> Column:
    return F.count(F.when(condition, 1))


def digest(*columns: Column | str) -> Column:
    """An aggregate that changes with any row, and not with their order."""
    hashed = F.xxhash64(*columns)
    # Repeated rows cancel in the xor, but not in the sum, which takes half the bits to fit a long.
    halves = F.bit_xor(hashed), F.sum(F.shiftright(hashed, 32))
    return F.concat_ws(":", *(half.cast("string") for half in halves))


def quotient(above: str, below: str) -> str:
    """SQL for a fraction that is null where `below` is 0, with or without ANSI mode."""
    return f"CASE WHEN {below} != 0 THEN CAST({above} AS DOUBLE) / CAST({below} AS DOUBLE) END"


def unordered(frame: DataFrame, *others: str) -> DataFrame:
    """With src the lower and dst the higher end, so that both directions are one pair."""
    return frame.selectExpr("least(src, dst) AS src", "greatest(src, dst) AS dst", *others)


def ends(frame: DataFrame, *others: str) -> DataFrame:
    """Each link twice, once with each end as `key`. Two scans cost less than one explode."""
    return union(frame.selectExpr(f"{end} AS key", *others) for end in ("src", "dst"))


def histories(*keys: str, by: str = "period") -> WindowSpec:
    """Each key's rows in order, and then straight on the next key's.

    A window for each key costs the embedded engine five times as much where there are millions.
    So the caller ends each key's history in a neutral state, or compares the keys itself.
    """
    return Window.partitionBy(F.expr(f"pmod({' ^ '.join(keys)}, 4096)")).orderBy(*keys, by)


def running_sum(column: str, window: WindowSpec) -> Column:
    return F.sum(column).over(window.rowsBetween(Window.unboundedPreceding, 0))


def rows_sql(names: str, *rows: str) -> str:
    """SQL that makes several rows of one. `names` and each of `rows` are comma-separated."""
    pairs = (zip(names.split(", "), row.split(", "), strict=True) for row in rows)
    structs = (", ".join(f"'{name}', {value}" for name, value in row) for row in pairs)
    return f"inline(array({', '.join(f'named_struct({struct})' for struct in structs)}))"
