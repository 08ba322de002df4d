"""The two `mapInArrow` steps. They run on executors, with only numpy and pyarrow."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa

from coevo_spark.analyses.lead_lag.sums import Sums, add, pair_sums

Key = tuple[int, int, int]  # set, a, b

SCHEMA = "set_id long, a long, b long, " + ", ".join(f"{name} binary" for name in Sums._fields)

_CELLS_AT_ONCE = 100_000  # communities × periods; the temporaries then stay in the CPU's cache


def sum_communities(
    batches: Iterable[pa.RecordBatch],
    calendars: np.ndarray,
    pairs: list[tuple[int, int, int, list[bool]]],
) -> Iterator[pa.RecordBatch]:
    """Rows (set_id, cells) in, one for each community; a row of SCHEMA out for each set and pair.

    `cells` lists (relation_id, period, value). `calendars` is (set, relation, period). Each of
    `pairs` is a, b, the longest lag to measure, and for each period whether both were observed.
    """
    tests = [(a, b, reach, np.array(observed)) for a, b, reach, observed in pairs]
    parts = (
        ((set_id, a, b), pair_sums(series[a], series[b], calendars[set_id, [a, b]], reach, seen))
        for batch in batches
        for set_id, series in _dense_series(batch, *calendars.shape[1:])
        for a, b, reach, seen in tests
    )
    return _encode(_totals(parts))


def merge(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Add the rows of SCHEMA that have the same key."""
    return _encode(_totals(decode(row) for batch in batches for row in batch.to_pylist()))


def decode(row: dict) -> tuple[Key, Sums]:
    reach = len(row["autocovariances"]) // 16 - 1  # two doubles for each lag from 0
    heights = (2 * reach + 3, 2 * reach + 1, 3, 2, 2)
    arrays = (
        np.frombuffer(row[name], "<f8").reshape(height, -1)
        for name, height in zip(Sums._fields, heights, strict=True)
    )
    return (row["set_id"], row["a"], row["b"]), Sums(*arrays)


def _encode(totals: dict[Key, Sums]) -> Iterator[pa.RecordBatch]:
    for key, sums in totals.items():
        values = [*key, *(array.astype("<f8").tobytes() for array in sums)]
        yield pa.RecordBatch.from_arrays(
            [pa.array([value]) for value in values], ["set_id", "a", "b", *Sums._fields]
        )


def _totals(parts: Iterable[tuple[Key, Sums]]) -> dict[Key, Sums]:
    totals: dict[Key, Sums] = {}
    for key, sums in parts:
        totals[key] = add(totals[key], sums) if key in totals else sums
    return totals


def _dense_series(
    batch: pa.RecordBatch, relations: int, periods: int
) -> Iterator[tuple[int, np.ndarray]]:
    """A few communities of one set at a time, as (relation, community, period)."""
    set_ids = batch.column("set_id").to_numpy()
    step = max(1, _CELLS_AT_ONCE // periods)
    for set_id in np.unique(set_ids):
        rows = np.flatnonzero(set_ids == set_id)
        for first in range(0, len(rows), step):
            cells = batch.column("cells").take(rows[first : first + step])
            relation, period, value = (
                cells.flatten().field(name).to_numpy()
                for name in ("relation_id", "period", "value")
            )
            community = np.repeat(np.arange(len(cells)), cells.value_lengths().to_numpy())
            series = np.zeros((relations, len(cells), periods))
            series[relation, community, period] = value
            yield int(set_id), series
