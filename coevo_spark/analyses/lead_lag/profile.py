"""Correlations by lag, and standard errors for any weighted sum of them."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from coevo_spark.analyses.lead_lag import student
from coevo_spark.analyses.lead_lag.sums import Sums

_SMALLEST_ERROR = 1e-6  # below this, an error or an estimate is rounding

# Where one relation grows and the other shrinks, detrending leaves a small asymmetry that no number
# of communities averages away. Per unit of drift it stayed near these sizes in simulations.
_DRIFT_ERROR = 0.02
_DRIFT_ERROR_PER_CORRELATION = 0.2


class Estimate(NamedTuple):
    value: float
    error: float
    df: int

    def p_positive(self) -> float:
        return student.upper_tail(self.value / self.error, self.df)

    def margin(self, tail: float) -> float:
        return student.critical_value(tail, self.df) * self.error


class Profile:
    """The lagged correlations of one pair of relations in one community set."""

    def __init__(self, sums: Sums) -> None:
        self.reach = len(sums.products) // 2
        self._moments = sums.moments
        self._communities, self._periods_used = sums.moments[0, :2]
        self._products = sums.products - _shared_products(sums.margins, self.reach)
        self._autocorrelations = sums.autocovariances / sums.autocovariances[:, :1]
        # A series whose logarithm rises by k over its span has its centroid k/12 past the middle.
        drift = 12 * np.ptp(sums.centroids) / self._periods_used
        together = abs(self.correlation(0).value)
        self._drift_error = drift * (_DRIFT_ERROR + _DRIFT_ERROR_PER_CORRELATION * together)

    def correlation(self, lag: int) -> Estimate:
        return self._estimate({lag: 1})

    def asymmetry(self, lag: int) -> Estimate:
        """The correlation at this lag minus the reverse one."""
        estimate = self._estimate({lag: 1, -lag: -1})
        return estimate._replace(error=math.hypot(estimate.error, self._drift_error))

    def excess(self, lag: int) -> Estimate:
        """Positive if the asymmetry is a peak at this lag rather than a dip at the reverse one.

        Detrending gives the same-period correlation, and such a dip, an echo at this lag. So the
        correlation must pass the former's echo by a quarter of the asymmetry.
        """
        echo = self._autocorrelations[:, abs(lag)].min()
        return self._estimate({lag: 0.75, -lag: 0.25, 0: -echo})

    def _estimate(self, weight_by_lag: Mapping[int, float]) -> Estimate:
        """Communities may share shocks and periods may share drift: trust the larger variance."""
        rows = np.array(list(weight_by_lag)) + self.reach
        weights = np.array(list(weight_by_lag.values()))
        periods = self._products.shape[1] - min(map(abs, weight_by_lag))
        by_period = weights @ self._products[rows, :periods]
        across_periods, df = _variance_of_sum(by_period)
        variance = max(across_periods, self._variance_across_communities(rows, weights))
        return Estimate(
            value=float(by_period.sum() / self._periods_used),
            error=max(float(math.sqrt(variance) / self._periods_used), _SMALLEST_ERROR),
            df=min(df, round(self._communities) - 1),
        )

    def _variance_across_communities(self, rows: np.ndarray, weights: np.ndarray) -> float:
        mean = weights @ self._moments[0, rows + 2] / self._periods_used
        terms, centred = np.append(rows + 2, 1), np.append(weights, -mean)
        squares = centred @ self._moments[np.ix_(terms, terms)] @ centred
        return float(squares * self._communities / (self._communities - 1))


def _shared_products(margins: np.ndarray, reach: int) -> np.ndarray:
    """The part of the products that is due to each period's mean over communities."""
    alive, a, b = margins
    shared = np.zeros((2 * reach + 1, len(alive)))
    for lag in range(reach + 1):
        end = len(alive) - lag
        communities = np.maximum(alive[:end], alive[lag:]).clip(1)
        shared[reach + lag, :end] = a[:end] * b[lag:] / communities
        shared[reach - lag, :end] = b[:end] * a[lag:] / communities
    return shared


def _variance_of_sum(series: np.ndarray) -> tuple[float, int]:
    """The variance of an autocorrelated series' sum, and its degrees of freedom.

    This is the equal-weighted cosine estimator: the series' slowest waves vary as its sum does.
    """
    length = len(series)
    waves = math.ceil(1.2 * length ** (2 / 3))
    spectrum = np.fft.rfft(series, 2 * length)[1 : waves + 1]
    cosines = (spectrum * np.exp(-0.5j * np.pi * np.arange(1, waves + 1) / length)).real
    return float(2 * np.mean(cosines**2)), waves
