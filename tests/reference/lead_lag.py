"""The lead-lag statistics of docs/lead-lag.md, one community and one period at a time.

A series is a dict from period to value. Only Student's t is taken from the package.
"""

from math import ceil, cos, hypot, pi, sqrt
from statistics import fmean

from coevo_spark.analyses.lead_lag.student import critical_value, upper_tail


def calendar(communities, periods):
    return [sum(c[t] / sum(c.values()) for c in communities if t in c) for t in range(periods)]


def life_span(a, b, periods):
    active = sorted({*a, *b})
    return range(periods) if len(active) <= 2 else range(active[0] + 1, active[-1])


def surprises(series, span, busy):
    relative = {t: series.get(t, 0) / busy[t] for t in span if busy[t] > 0}
    result = dict.fromkeys(span, 0.0)
    for t, value in relative.items():
        usual = fmean(other for s, other in relative.items() if abs(s - t) <= 5)
        if abs(value - usual) > 1e-9 * usual:
            result[t] = value - usual
    if not any(result.values()):
        return None
    deviation = sqrt(fmean(value**2 for value in result.values()))
    return {t: value / deviation for t, value in result.items()}


def centroid(series, span):
    inside = [t for t in span if t in series]
    return fmean(inside, [series[t] for t in inside]) / len(span)


class Pair:
    """Two relations in one set. `a` and `b` list the same communities' series."""

    def __init__(self, a, b, periods):
        self.periods = periods
        self.communities = []
        busy_a, busy_b = calendar(a, periods), calendar(b, periods)
        gap = 0
        for x, y in zip(a, b, strict=True):
            span = life_span(x, y, periods)
            both = surprises(x, span, busy_a), surprises(y, span, busy_b)
            if all(both):
                self.communities.append(both)
                gap += centroid(x, span) - centroid(y, span)
        self.used = sum(len(x) for x, _ in self.communities)
        self.drift = 12 * abs(gap) / self.used

    def product(self, community, lag, t):
        earlier, later = community if lag >= 0 else community[::-1]
        return earlier.get(t, 0) * later.get(t + abs(lag), 0)

    def centred_product(self, lag, t):
        first, second = (0, 1) if lag >= 0 else (1, 0)
        earlier = [c[first][t] for c in self.communities if t in c[0]]
        later = [c[second][t + abs(lag)] for c in self.communities if t + abs(lag) in c[0]]
        shared = sum(earlier) * sum(later) / max(len(earlier), len(later), 1)
        return sum(self.product(c, lag, t) for c in self.communities) - shared

    def estimate(self, weights):
        """(value, error, degrees of freedom) of a weighted sum of lagged correlations."""
        length = self.periods - min(abs(lag) for lag in weights)
        by_period = [
            sum(w * self.centred_product(lag, t) for lag, w in weights.items())
            for t in range(length)
        ]
        waves = ceil(1.2 * length ** (2 / 3))
        across_periods = fmean(
            2 * sum(v * cos(pi * k * (t + 0.5) / length) for t, v in enumerate(by_period)) ** 2
            for k in range(1, waves + 1)
        )
        totals = [
            sum(w * self.product(c, lag, t) for lag, w in weights.items() for t in c[0])
            for c in self.communities
        ]
        n, mean = len(totals), sum(totals) / self.used
        squares = sum(
            (total - mean * len(x)) ** 2
            for total, (x, _) in zip(totals, self.communities, strict=True)
        )
        error = sqrt(max(across_periods, squares * n / (n - 1))) / self.used
        return sum(by_period) / self.used, error, min(waves, n - 1)

    def asymmetry(self, lag):
        value, error, df = self.estimate({lag: 1, -lag: -1})
        together = abs(self.estimate({0: 1})[0])
        return value, hypot(error, self.drift * (0.02 + 0.2 * together)), df

    def excess(self, lag):
        echo = min(
            sum(self.product((c[side], c[side]), lag, t) for c in self.communities for t in c[0])
            for side in (0, 1)
        )
        return self.estimate({lag: 0.75, -lag: 0.25, 0: -echo / self.used})

    def profile(self, lag, alpha):
        value, error, df = self.estimate({lag: 1})
        margin = critical_value(alpha / 2, df) * error
        return {"correlation": value, "low": value - margin, "high": value + margin}

    def test(self, max_lag, alpha, family):
        lags = [lag for lag in range(-max_lag, max_lag + 1) if lag]
        lag = max(lags, key=lambda lag: self.asymmetry(lag)[0])
        effect, error, df = self.asymmetry(lag)
        margin = critical_value(alpha / len(lags), df) * error
        needed = critical_value(alpha / len(lags) / family, df) + critical_value(0.2, df)
        return {
            "communities": len(self.communities),
            "lag": abs(lag),
            "effect": effect,
            "low": effect - margin,
            "high": effect + margin,
            "p_value": min(1, max(len(lags) * p(effect, error, df), 3 * p(*self.excess(lag)))),
            "same_period_p": p(*self.estimate({0: 1})),
            "detectable": needed * error,
        }


def p(value, error, df):
    return upper_tail(value / error, df)
