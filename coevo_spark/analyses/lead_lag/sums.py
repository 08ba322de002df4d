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
    a, b = a[in_both], b[in_both]
    alive = _life_spans((a != 0) | (b != 0)) & observed
    signals = np.array([a, b]) * alive
    surprises = _surprises(signals, alive, calendars[:, None, :])
    varies = surprises.any(axis=2).all(axis=0)
    (a, b), signals, alive = surprises[:, varies], signals[:, varies], alive[varies]

    periods = a.shape[1]
    by_community = np.ones((2 * reach + 3, len(a)))
    by_community[1] = alive.sum(axis=1)
    by_period = np.zeros((2 * reach + 1, periods))
    for row, lag in enumerate(range(-reach, reach + 1)):
        earlier, later = _shifted(a, b, lag) if lag >= 0 else _shifted(b, a, -lag)
        by_community[row + 2] = np.einsum("ct,ct->c", earlier, later)
        by_period[row, : periods - abs(lag)] = np.einsum("ct,ct->t", earlier, later)
    autocovariances = [
        [np.einsum("ct,ct->", *_shifted(x, x, lag)) for lag in range(reach + 1)] for x in (a, b)
    ]
    return Sums(
        moments=by_community @ by_community.T,
        products=by_period,
        margins=np.array([alive.sum(axis=0), a.sum(axis=0), b.sum(axis=0)]),
        autocovariances=np.array(autocovariances),
        centroids=_centroids(signals, alive).sum(axis=1, keepdims=True),
    )


def _life_spans(active: np.ndarray) -> np.ndarray:
    """The periods strictly between a community's first link and its last.

    A birth is a step in both series, and beside any trend a step looks like a lead. The first and
    last periods are left out too, because they are chosen for having a link.
    """
    so_far = active.cumsum(axis=1)
    total = so_far[:, -1:]
    return ((so_far > active) & (so_far < total)) | (total <= _EPISODE)


def _surprises(signals: np.ndarray, alive: np.ndarray, calendars: np.ndarray) -> np.ndarray:
    """Signals relative to the calendar, less their moving mean, at unit variance."""
    # The mean is unweighted: weights that grow in a and shrink in b would shift them apart.
    relative = _divide(signals, calendars)
    observed = alive & (calendars > 0)
    usual = _window_sums(relative) * _divide(observed, _window_sums(observed.astype(np.int8)))
    surprises = relative - usual
    # A series that only follows the calendar must not have its rounding errors scaled up.
    surprises *= np.abs(surprises) > _ROUNDING * usual
    squares = np.einsum("rct,rct->rc", surprises, surprises)
    return surprises * np.sqrt(_divide(alive.sum(axis=1), squares))[:, :, None]


def _centroids(signals: np.ndarray, alive: np.ndarray) -> np.ndarray:
    mean_period = signals @ np.arange(signals.shape[2], dtype=float) / signals.sum(axis=2)
    return (mean_period - alive.argmax(axis=1)) / alive.sum(axis=1)


def _window_sums(values: np.ndarray) -> np.ndarray:
    # Differences of a running sum would lose the digits of small values after large ones.
    sums = values.copy()
    for shift in range(1, HALF_WINDOW + 1):
        sums[..., shift:] += values[..., :-shift]
        sums[..., :-shift] += values[..., shift:]
    return sums


def _shifted(earlier: np.ndarray, later: np.ndarray, lag: int) -> tuple[np.ndarray, np.ndarray]:
    return earlier[:, : earlier.shape[1] - lag], later[:, lag:]


def _divide(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return top / np.where(bottom > 0, bottom, np.inf)
