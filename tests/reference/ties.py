"""tie_profile, pair by pair and cohort by cohort."""

import math
from collections import Counter

from coevo_spark.analyses.lead_lag.student import critical_value


def tie_profile(tied, activity, periods, reach):
    """`tied` maps a pair to the periods (from -1) at whose close pair is tied, and `activity`
    maps (pair, period) to links. All periods are complete."""
    for change, before in (("start", False), ("end", True)):
        changed, controls = {}, {}
        for t in range(reach, periods - reach):
            steady = [
                pair
                for pair in tied
                if all((p in tied[pair]) == before for p in range(t - reach - 1, t))
            ]
            changed[t] = [pair for pair in steady if (t in tied[pair]) != before]
            controls[t] = [
                pair
                for pair in steady
                if all((p in tied[pair]) == before for p in range(t, t + reach + 1))
            ]
        cohorts = [t for t in changed if changed[t] and controls[t]]
        for offset in range(-reach, reach + 1) if cohorts else ():
            pairs = sum(len(changed[t]) for t in cohorts)
            own = [
                (pair, 1 / pairs, activity[pair, t + offset])
                for t in cohorts
                for pair in changed[t]
            ]
            others = [
                (pair, len(changed[t]) / pairs / len(controls[t]), activity[pair, t + offset])
                for t in cohorts
                for pair in controls[t]
            ]
            yield {"change": change, "offset": offset, "pairs": pairs} | _comparison(own, others)


class _Side:
    """The changed pairs or the controls, from (pair, weight, links) for each cohort."""

    def __init__(self, cases):
        self.mean = sum(weight * links for _, weight, links in cases)
        self.errors, weights, by_person = Counter(), Counter(), Counter()
        for pair, weight, links in cases:
            self.errors[pair] += weight * (links - self.mean)
            weights[pair] += weight
            by_person.update(dict.fromkeys(pair, weight))
        self.pairs, self.people = _effective_count(weights), _effective_count(by_person)
        self.alone = sum(error**2 for error in self.errors.values())

    def covariance(self, other):
        return sum(
            error * other_error
            for pair, error in self.errors.items()
            for other_pair, other_error in other.errors.items()
            if set(pair) & set(other_pair)
        )

    def limits(self, lump):
        """(low, high, variance), for a side with some links."""
        variance = max(self.alone, self.covariance(self), self.mean * lump / self.pairs)
        t = critical_value(0.025, math.floor(round(self.people, 6)) - 1)
        shape, scale = self.mean**2 / variance, variance / self.mean
        low = shape * scale * max(0, 1 - 1 / (9 * shape) - t / (3 * math.sqrt(shape))) ** 3
        sigma = math.sqrt(math.log(1 + 1 / (shape + 1)))
        return low, (shape + 1) * scale * math.exp(t * sigma), variance


def _effective_count(weights):
    return sum(weights.values()) ** 2 / sum(weight**2 for weight in weights.values())


def _comparison(own, others):
    a, b = _Side(own), _Side(others)
    lump = max(1, *(side.alone * side.pairs / side.mean for side in (a, b)))
    (a_low, a_high, a_variance), (b_low, b_high, b_variance) = a.limits(lump), b.limits(lump)
    r = max(-1, min(1, a.covariance(b) / math.sqrt(a_variance * b_variance)))
    r = min(r, max(0, r - 2 / math.sqrt(min(a.people, b.people))))

    def limit(scale, sign, a_limit, b_limit):
        x, y = abs(scale(a_limit) - scale(a.mean)), abs(scale(b_limit) - scale(b.mean))
        return scale(a.mean) - scale(b.mean) + sign * math.sqrt(x * x + y * y - 2 * r * x * y)

    return {
        "rate": a.mean,
        "control_rate": b.mean,
        "low": limit(float, -1, a_low, b_high),
        "high": limit(float, 1, a_high, b_low),
        "ratio": a.mean / b.mean,
        "ratio_low": math.exp(limit(math.log, -1, a_low, b_high)) if a_low else 0.0,
        "ratio_high": math.exp(limit(math.log, 1, a_high, b_low)) if b_low else None,
    }
