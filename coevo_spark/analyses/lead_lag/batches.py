"""The two `mapInArrow` steps. They run on executors, with only numpy and pyarrow.

Their arguments hold no arrays: one that numpy 2 has pickled does not load on numpy 1.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from coevo_spark.analyses.lead_lag.profile import Estimate, Evidence, weigh
from coevo_spark.analyses.lead_lag.sums import Sums, add, pair_sums

Key = tuple[int, int, int]  # set, a, b

SUMS = "position long, sums binary"
EVIDENCE = "position long, evidence binary"

_CELLS_AT_ONCE = 100_000  # communities × periods; the temporaries then stay in the CPU's cache


class Comparison(NamedTuple):
    """Two relations in one community set."""

    set_id: int
    a: int
    b: int
    reach: int
    """The longest lag that is measured."""
    shortest: int
    """The shortest lag that may count as a lead."""
    observed: bytes
    """For each period, 1 if both relations were observed in it."""

    @property
    def shapes(self) -> list[tuple[int, int]]:
        """Of its `Sums`."""
        lags, periods = 2 * self.reach + 1, len(self.observed.strip(b"\0"))
        return [(lags + 2, lags + 2), (lags, periods), (3, periods), (2, self.reach + 1), (2, 1)]


def communities_at_once(periods: int) -> int:
    return max(1, _CELLS_AT_ONCE // periods)


def sum_communities(
    batches: Iterable[pa.RecordBatch],
    comparisons: Sequence[Comparison],
    calendars: dict[tuple[int, int], bytes],
) -> Iterator[pa.RecordBatch]:
    """Rows (set_id, cells) in, one for each community; a row of SUMS out for each comparison.

    `cells` lists (relation_id, period, value). `calendars` has a double for each period, by set
    and relation. `position` is that in `comparisons`.
    """
    of_set = defaultdict(list)
    for position, comparison in enumerate(comparisons):
        of_set[comparison.set_id].append((position, comparison))
    relations = 1 + max(comparison.b for comparison in comparisons)

    def parts() -> Iterator[tuple[int, Sums]]:
        for batch in batches:
            for set_id, series in _dense_series(batch, relations, len(comparisons[0].observed)):
                for position, (_, a, b, reach, _, observed) in of_set[set_id]:
                    both = np.frombuffer(calendars[set_id, a] + calendars[set_id, b], "<f8")
                    seen = np.frombuffer(observed, bool)
                    yield (
                        position,
                        pair_sums(series[a], series[b], both.reshape(2, -1), reach, seen),
                    )

    totals = _totals(parts())
    return _encode("sums", {position: _flat(totals.pop(position)) for position in list(totals)})


def weigh_totals(
    batches: Iterable[pa.RecordBatch], comparisons: Sequence[Comparison], max_lag: int
) -> Iterator[pa.RecordBatch]:
    """All rows of SUMS for some comparisons in; a row of EVIDENCE out for each of these."""
    totals = _totals(
        (position, _decode_sums(sums.as_py(), comparisons[position]))
        for batch in batches
        for position, sums in zip(
            batch.column("position").to_pylist(), batch.column("sums"), strict=True
        )
    )
    found = {
        position: _flat(weigh(sums, comparisons[position].shortest, max_lag))
        for position, sums in totals.items()
    }
    return _encode("evidence", found)


def decode_evidence(encoded: bytes) -> Evidence:
    communities, lag, strongest, *numbers = np.frombuffer(encoded, "<f8").tolist()
    triples = zip(numbers[::3], numbers[1::3], numbers[2::3], strict=True)
    estimates = [Estimate(value, error, round(df)) for value, error, df in triples]
    return Evidence(round(communities), round(lag), round(strongest), estimates[:4], estimates[4:])


def _decode_sums(encoded: bytes, comparison: Comparison) -> Sums:
    numbers, arrays = np.frombuffer(encoded, "<f8"), []
    for height, width in comparison.shapes:
        arrays.append(numbers[: height * width].reshape(height, width))
        numbers = numbers[height * width :]
    return Sums(*arrays)


def _flat(fields: Iterable[Any]) -> bytes:
    return b"".join(np.asarray(field, "<f8").tobytes() for field in fields)


def _encode(name: str, by_position: dict[int, bytes]) -> Iterator[pa.RecordBatch]:
    if by_position:
        columns = [pa.array(list(by_position), pa.int64()), pa.array(list(by_position.values()))]
        yield pa.RecordBatch.from_arrays(columns, ["position", name])


def _totals(parts: Iterable[tuple[int, Sums]]) -> dict[int, Sums]:
    totals: dict[int, Sums] = {}
    for position, sums in parts:
        totals[position] = add(totals[position], sums) if position in totals else sums
    return totals


def _dense_series(
    batch: pa.RecordBatch, relations: int, periods: int
) -> Iterator[tuple[int, np.ndarray]]:
    """A few communities of one set at a time, as (relation, community, period)."""
    set_ids, step = batch.column("set_id").to_numpy(), communities_at_once(periods)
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
