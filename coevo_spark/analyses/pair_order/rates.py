"""The calendar: the ratio of a's rate to b's at each time, fitted on the driver.

    log ratio = trend(time) + hour(hour of the day) + weekday(day of the week)

This is a logistic regression of an event's kind on its time.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from coevo_spark.analyses.pair_order.cells import Cells, wall_times
from coevo_spark.analyses.pair_order.design import Kind, Variant
from coevo_spark.timeline.clock import Clock
from coevo_spark.timeline.length import DAY, HOUR
from coevo_spark.timeline.periods import Span, common_time

CALENDAR = (
    "kind int, cell int, variant int, other_kind int, shift long, ratio double, span int, "
    "stretch int"
)
"""A row for each variant and each cell of its two kinds that both logs observed. `span` numbers
the unbroken parts of that time. `stretch` is a part of the study for the rarer kind, else -1."""

STRETCHES = 40
_EVENTS_PER_KNOT = 200  # each kind places knots, so together they lie about 100 events apart
_PENALTY = 0.5  # on the square of each term: it keeps an hour without events finite
_MOST_ROUNDS, _SETTLED = 30, 0.01


def calendar(variant: Variant, cells: Sequence[Cells], width: int, clock: Clock) -> pa.Table | None:
    """The variant's rows of CALENDAR; None unless both kinds have events in shared time."""
    kinds = (variant.a, variant.b)
    shared = common_time(variant.a.observed, variant.b.observed)
    a, b = (cells[kind.index].only(_span(cells[kind.index], shared) >= 0) for kind in kinds)
    if not (len(a.cell) and len(b.cell)):
        return None

    def both(of_a: object, of_b: object) -> np.ndarray:
        return np.repeat(np.array([of_a, of_b]), [len(a.cell), len(b.cell)])

    def shift(kind: Kind) -> int:
        return variant.shift if kind is variant.coarser else 0

    is_a, shifts = both(True, False), both(shift(variant.a), shift(variant.b))
    times = np.concatenate([a.first, b.first]) + shifts
    events = np.concatenate([a.events, b.events])
    unit = max(width, variant.coarseness)
    if unit > width:
        # A log that is stamped at midnight says nothing about hours, so both take its grid.
        stamps = times[is_a == (variant.coarser is variant.a)]
        origin = stamps[len(stamps) // 2]
        times = origin + (times - origin + unit // 2) // unit * unit
    else:
        times -= wall_times(times, clock) % width
    blocks, block = np.unique(times, return_inverse=True)
    of_a, of_b = (np.bincount(block, events * mask) for mask in (is_a, ~is_a))
    log_ratio = log_ratios(blocks, of_a, of_b, _rhythms(wall_times(blocks, clock), unit))
    a_is_rarer = of_a.sum() <= of_b.sum()
    stretch = _stretches(blocks, of_a if a_is_rarer else of_b)
    return pa.table(
        {
            "kind": both(variant.a.index, variant.b.index),
            "cell": np.concatenate([a.cell, b.cell]),
            "variant": both(variant.index, variant.index),
            "other_kind": both(variant.b.index, variant.a.index),
            "shift": shifts,
            "ratio": np.exp(log_ratio)[block],
            "span": np.concatenate([_span(a, shared), _span(b, shared)]),
            "stretch": np.where(is_a == a_is_rarer, stretch[block], -1),
        }
    )


def log_ratios(
    times: np.ndarray, of_a: np.ndarray, of_b: np.ndarray, rhythms: Sequence[np.ndarray]
) -> np.ndarray:
    """The fitted log of a's rate over b's, from their counts at ascending `times`.

    The trend is a broken line. Each of `rhythms` gives every time a level, such as its hour.
    """
    knots = _knots(times, of_a, of_b)
    place = np.interp(times, knots, np.arange(len(knots)))
    before = place.astype(int)
    # A term is a list of (level, weight): the trend leans on the knots before and after a time.
    terms = [[(before, 1 - place + before), (before + 1, place - before)]]
    terms += [[(level, np.ones(len(times)))] for level in rhythms]
    values = [np.zeros(term[-1][0].max() + 1) for term in terms]
    fitted = np.full(len(times), np.log((of_a.sum() + 0.5) / (of_b.sum() + 0.5)))
    events = of_a + of_b
    for _ in range(_MOST_ROUNDS):
        earlier = fitted.copy()
        for term, value in zip(terms, values, strict=True):
            share = 1 / (1 + np.exp(-fitted))
            slope, curvature = (
                sum(np.bincount(level, weight * amount, len(value)) for level, weight in term)
                for amount in (of_a - events * share, events * share * (1 - share))
            )
            step = np.clip((slope - _PENALTY * value) / (curvature + _PENALTY), -1, 1)  # Newton's
            value += step
            fitted += sum(step[level] * weight for level, weight in term)
        if np.abs(fitted - earlier).max() < _SETTLED:
            break
    return fitted


def _knots(times: np.ndarray, of_a: np.ndarray, of_b: np.ndarray) -> np.ndarray:
    parts = max(2, int(min(of_a.sum(), of_b.sum())) // _EVENTS_PER_KNOT)
    chosen = [np.array([0, len(times) - 1])]
    for counts in (of_a, of_b):
        ranks = np.linspace(0.5, counts.sum() - 0.5, parts + 1)
        chosen.append(np.minimum(np.searchsorted(np.cumsum(counts), ranks), len(times) - 1))
    return times[np.unique(np.concatenate(chosen))]


def _rhythms(wall: np.ndarray, unit: int) -> list[np.ndarray]:
    """The hour and the weekday, as far as times that are `unit` apart show them."""
    # Half an hour is added, so that a snapshot just before the hour counts as on it.
    hours = (wall + (HOUR // 2 if unit > HOUR else 0)) // HOUR
    return [level for level, cycle in ((hours % 24, 1), (hours // 24 % 7, 7)) if unit < cycle * DAY]


def _stretches(times: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Parts of the study, halfway between equal lengths and equal numbers of events.

    By length alone, a short busy time would be one part. By events alone, so many parts would
    fall into a one-off event that it could pass for a habit.
    """
    by_length = (times - times[0]) / max(1, times[-1] - times[0])
    by_events = (np.cumsum(counts) - counts / 2) / max(1, counts.sum())
    return np.minimum(((by_length + by_events) / 2 * STRETCHES).astype(int), STRETCHES - 1)


def _span(cells: Cells, spans: Sequence[Span]) -> np.ndarray:
    """The number of the span that each cell lies in, or -1."""
    edges_passed = np.searchsorted(np.array(spans, np.int64).ravel(), cells.first, side="right")
    return np.where(edges_passed % 2, edges_passed // 2, -1)
