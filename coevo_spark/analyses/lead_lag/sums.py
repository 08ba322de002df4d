"""From communities' series to sums that can be added across batches. Runs on executors."""

from typing import NamedTuple

import numpy as np

HALF_WINDOW = 5  # a period is compared with this many on each side
_EPISODE = 2  # a community with links in no more periods than this shows no life span
_ROUNDING = 1e-9


class Sums(NamedTuple):
    """Totals over communities for relations a and b.

    Lags run from -reach to reach, and are positive where a is earlier.
    """

    moments: np.ndarray  # Σ v·vᵀ, where v = (1, periods used, Σ a(t)·b(t + lag) for each lag)
    products: np.ndarray  # Σ a(t)·b(t + lag), by lag and by the earlier of the two periods
    margins: np.ndarray  # by period: communities in use, Σ a, Σ b
    autocovariances: np.ndarray  # Σ a(t)·a(t + lag) and the same for b, for lags from 0
    centroids: np.ndarray  # for a and for b, Σ of its mean time as a share of the life span


def add(left: Sums, right: Sums) -> Sums:
    return Sums(*(x + y for x, y in zip(left, right, strict=True)))


def pair_sums(
    a: np.ndarray,
    b: np.ndarray,
    calendars: np.ndarray,
    reach: int,
    observed: np.ndarray | None = None,
) -> Sums:
    """Sum a batch of communities.

    `a` and `b` are (community, period). `calendars` is (2, period): how busy each period is in the
    whole set, as the sum over communities of the share of their signal that falls in it.
    `observed` marks the periods in which both relations were recorded.
    """
    if observed is None:
        observed = np.ones(a.shape[1], bool)
    elif not observed.all():
        # Inner gaps stay in place, so that a lag across one is still that long.
        span = slice(observed.argmax(), len(observed) - observed[::-1].argmax())
        a, b, calendars = ((x * observed)[:, span] for x in (a, b, calendars))
        observed = observed[span]
    in_both = a.any(axis=1) & b.any(axis=1)
    signals = np.array([a[in_both], b[in_both]])
    alive = _life_spans(np.logical_or(*signals)) & observed
    signals *= alive
    surprises = _surprises(signals, alive, calendars[:, None, :])
    if not (varies := surprises.any(axis=2).all(axis=0)).all():
        surprises, signals, alive = surprises[:, varies], signals[:, varies], alive[varies]

    _, communities, periods = surprises.shape
    # Zeros part the communities, so one sum over the whole batch never pairs two of them.
    padded = np.zeros((2, communities + 1, periods + reach))
    padded[:, :-1, :periods] = surprises
    later = _later(padded[:, :-1], periods)
    a_first, b_first = np.einsum("rct,rlct->rlc", surprises, later[::-1])
    lives = alive.sum(axis=1)
    by_community = np.vstack([np.ones(communities), lives, b_first[:0:-1], a_first])
    a_first, b_first = np.einsum("rct,rlct->rlt", surprises, later[::-1])
    end = communities * (periods + reach) + 1
    return Sums(
        moments=by_community @ by_community.T,
        products=np.vstack([b_first[:0:-1], a_first]),
        margins=np.vstack([alive.sum(axis=0), surprises.sum(axis=1)]),
        autocovariances=np.array(
            [np.correlate(x[: end + reach], x[:end]) for x in padded.reshape(2, -1)]
        ),
        centroids=_centroids(signals, alive, lives).sum(axis=1, keepdims=True),
    )


def _later(padded: np.ndarray, periods: int) -> np.ndarray:
    """A view (relation, lag, community, period) of the values at period + lag."""
    return np.lib.stride_tricks.sliding_window_view(padded, periods, axis=2).swapaxes(1, 2)


def _life_spans(active: np.ndarray) -> np.ndarray:
    """The periods strictly between a community's first link and its last.

    A birth is a step in both series, and beside any trend a step looks like a lead. The first and
    last periods are left out too, because they are chosen for having a link.
    """
    periods = np.arange(active.shape[1])
    first, last = active.argmax(axis=1), periods[-1] - active[:, ::-1].argmax(axis=1)
    between = (periods > first[:, None]) & (periods < last[:, None])
    return between | (active.sum(axis=1) <= _EPISODE)[:, None]


def _surprises(signals: np.ndarray, alive: np.ndarray, calendars: np.ndarray) -> np.ndarray:
    """Signals relative to the calendar, less their moving mean, at unit variance."""
    # The mean is unweighted: weights that grow in a and shrink in b would shift them apart.
    relative = _divide(signals, calendars)
    observed = alive & (calendars > 0)
    counts = _window_sums(observed.view(np.int8))
    usual = _window_sums(relative) * observed / np.maximum(counts, 1)
    surprises = relative - usual
    # A series that only follows the calendar must not have its rounding errors scaled up.
    surprises *= np.abs(surprises) > _ROUNDING * usual
    squares = np.einsum("rct,rct->rc", surprises, surprises)
    return surprises * np.sqrt(_divide(alive.sum(axis=1), squares))[:, :, None]


def _centroids(signals: np.ndarray, alive: np.ndarray, lives: np.ndarray) -> np.ndarray:
    mean_period = signals @ np.arange(signals.shape[2], dtype=float) / signals.sum(axis=2)
    return (mean_period - alive.argmax(axis=1)) / lives


def _window_sums(values: np.ndarray) -> np.ndarray:
    """All series lie in one line with zeros between them, since long runs add up fastest."""
    *series, periods = values.shape
    padded = np.zeros((*series, periods + HALF_WINDOW), values.dtype)
    padded[..., :periods] = values
    line = padded.ravel()
    # Differences of a running sum would lose the digits of small values after large ones.
    sums = line.copy()
    for shift in range(1, HALF_WINDOW + 1):
        sums[shift:] += line[:-shift]
        sums[:-shift] += line[shift:]
    return sums.reshape(padded.shape)[..., :periods]


def _divide(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return top / np.where(bottom > 0, bottom, np.inf)
