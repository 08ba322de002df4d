"""Student's t distribution, which spares the package a dependency on SciPy."""

import math
from functools import lru_cache
from itertools import count
from statistics import NormalDist


def upper_tail(t: float, df: int) -> float:
    """P(T > t)."""
    if t <= 0:
        return 1 - upper_tail(-t, df) if t else 0.5
    x, rest = df / (df + t * t), t * t / (df + t * t)
    front = t * _density(t, df)
    # Each continued fraction converges quickly on its own side of the beta distribution's mean.
    if x < (df + 2) / (df + 5):
        return front / df * _beta_fraction(df / 2, 0.5, x)
    return 0.5 - front * _beta_fraction(0.5, df / 2, rest)


@lru_cache(maxsize=1024)
def critical_value(tail: float, df: int) -> float:
    """The t with P(T > t) = tail, for a tail of at most a half."""
    # The tail is convex and the normal quantile is too small, so Newton's steps never overshoot.
    t = -NormalDist().inv_cdf(tail)
    while (step := (upper_tail(t, df) - tail) / _density(t, df)) > 1e-13 * (1 + t):
        t += step
    return t


def _density(t: float, df: int) -> float:
    log_peak = math.lgamma((df + 1) / 2) - math.lgamma(df / 2) - math.log(df * math.pi) / 2
    return math.exp(log_peak - (df + 1) / 2 * math.log1p(t * t / df))


def _beta_fraction(a: float, b: float, x: float) -> float:
    """The continued fraction of the incomplete beta function, by Lentz's method."""
    value, upper, lower = 1.0, 1.0, 0.0
    for index in count(1):
        m = index // 2
        top = -(a + m) * (a + b + m) if index % 2 else m * (b - m)
        term = top * x / ((a + index - 1) * (a + index))
        upper, lower = 1 + term / upper, 1 / (1 + term * lower)
        value *= upper * lower
        if not abs(upper * lower - 1) > 1e-15:
            break
    return 1 / value
