"""Correlations by lag, and standard errors for any weighted sum of them. Runs on executors."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from coevo_spark.analyses.lead_lag.limits import LEAST_COMMUNITIES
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


class Evidence(NamedTuple):
    """All that the verdict on one pair of relations in one community set rests on."""

    communities: int
    """With too few of them, there is nothing else."""
    lag: int = 0
    """That of the strongest asymmetry among the lags that may count as a lead."""
    strongest: int = 0
    """That of the strongest asymmetry of all."""
    leads: Sequence[Estimate] = ()
    """The asymmetry and the excess at `lag`, and then both at `strongest`."""
    correlations: Sequence[Estimate] = ()
    """At the lags from -max_lag to max_lag."""


def weigh(sums: Sums, shortest: int, max_lag: int) -> Evidence:
    if (communities := round(float(sums.moments[0, 0]))) < LEAST_COMMUNITIES:
        return Evidence(communities)
    profile = Profile(sums)
    ranked = profile.lags_by_asymmetry()
    lag, strongest = next(lag for lag in ranked if shortest <= abs(lag) <= max_lag), ranked[0]
    leads = {each: [profile.asymmetry(each), profile.excess(each)] for each in {lag, strongest}}
    correlations = list(map(profile.correlation, range(-max_lag, max_lag + 1)))
    return Evidence(communities, lag, strongest, leads[lag] + leads[strongest], correlations)


class Profile:
    """The lagged correlations of one pair of relations in one community set."""

    def __init__(self, sums: Sums) -> None:
        self.reach = len(sums.products) // 2
        self._moments = sums.moments
        self._communities, self._periods_used = sums.moments[0, :2].tolist()
        self._products = sums.products - _shared_products(sums.margins, self.reach)
        self._autocorrelations = sums.autocovariances / sums.autocovariances[:, :1]
        # A series whose logarithm rises by k over its span has its centroid k/12 past the middle.
        drift = 12 * np.ptp(sums.centroids) / self._periods_used
        self._values = self._products.sum(axis=1) / self._periods_used
        together = abs(self._values[self.reach])
        self._drift_error = drift * (_DRIFT_ERROR + _DRIFT_ERROR_PER_CORRELATION * together)

    def lags_by_asymmetry(self) -> list[int]:
        """The strongest first."""
        # Rounded, so that the order of summation cannot break a tie.
        asymmetries = (self._values - self._values[::-1]).round(10).tolist()
        lags = (lag for lag in range(-self.reach, self.reach + 1) if lag)
        return sorted(lags, key=lambda lag: (-asymmetries[self.reach + lag], abs(lag)))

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
        weights = np.zeros(len(self._products))
        for lag, weight in weight_by_lag.items():
            weights[self.reach + lag] = weight
        periods = self._products.shape[1] - min(map(abs, weight_by_lag))
        by_period = sum(
            weight * self._products[self.reach + lag, :periods]
            for lag, weight in weight_by_lag.items()
        )
        across_periods, df = _variance_of_sum(np.asarray(by_period))
        variance = max(across_periods, self._variance_across_communities(weights))
        return Estimate(
            value=float(weights @ self._values),
            error=max(float(math.sqrt(variance) / self._periods_used), _SMALLEST_ERROR),
            df=min(df, round(self._communities) - 1),
        )

    def _variance_across_communities(self, weights: np.ndarray) -> float:
        mean = weights @ self._moments[0, 2:] / self._periods_used
        centred = np.concatenate([[-mean], weights])
        squares = centred @ self._moments[1:, 1:] @ centred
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
    return float(2 * (cosines @ cosines) / waves), waves
