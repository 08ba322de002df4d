"""The conditional logit: the chance of a stratum's cases, given how many it has."""

from dataclasses import dataclass

import numpy as np

# Points at which a sum's characteristic function is taken; see `_of_several_cases`.
_POINTS = 12
_MOST_STEPS = 80
_CLOSE_ENOUGH = 1e-9


@dataclass(frozen=True)
class Strata:
    """Rows in order of stratum. Each stratum has a case and a control."""

    starts: np.ndarray
    of_row: np.ndarray
    is_case: np.ndarray
    offset: np.ndarray

    @classmethod
    def of(cls, labels: np.ndarray, is_case: np.ndarray, offset: np.ndarray) -> "Strata":
        _, starts, of_row = np.unique(labels, return_index=True, return_inverse=True)
        return cls(starts, of_row, is_case, offset)

    def sums(self, values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, self.starts)

    def centred(self, x: np.ndarray, weights: np.ndarray) -> np.ndarray:
        total = np.maximum(self.sums(weights), 1e-300)
        return x - (self.sums(x * weights[:, None]) / total[:, None])[self.of_row]

    @property
    def cases(self) -> np.ndarray:
        return self.sums(self.is_case.astype(float))


@dataclass(frozen=True)
class Point:
    """The likelihood at some coefficients."""

    coefficients: np.ndarray
    log_likelihood: float
    chances: np.ndarray
    """By row: the chance of being a case."""
    information: np.ndarray


def evaluate(strata: Strata, x: np.ndarray, coefficients: np.ndarray) -> Point:
    scores = x @ coefficients + strata.offset
    method = _of_one_case if strata.is_case.sum() == len(strata.starts) else _of_several_cases
    return Point(coefficients, *method(strata, x, scores))


def maximise(strata: Strata, x: np.ndarray, start: Point, penalty: float = 1e-12) -> Point:
    """Newton's method, less `penalty` times half the squared coefficients.

    A term that separates grows until nothing more is gained.
    """

    def worth(point: Point) -> float:
        return point.log_likelihood - penalty * float(point.coefficients @ point.coefficients) / 2

    point, ridge = start, penalty * np.eye(x.shape[1])
    for _ in range(_MOST_STEPS):
        slope = (strata.is_case - point.chances) @ x - penalty * point.coefficients
        step = np.linalg.lstsq(point.information + ridge, slope, rcond=1e-15)[0]
        if slope @ step < _CLOSE_ENOUGH:
            break
        # A rare term's first step can overshoot to where the likelihood is flat.
        reach = max(10.0, np.abs(x @ point.coefficients).max())
        step /= max(1.0, np.abs(x @ step).max() / reach)
        for _ in range(20):
            tried = evaluate(strata, x, point.coefficients + step)
            if worth(tried) >= worth(point) - 1e-13 * abs(worth(point)):
                break
            step = step / 2
        else:
            break
        point = tried
    return point


def logistic(log_odds: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-np.maximum(log_odds, -600)))


def intercepts(strata: Strata, scores: np.ndarray) -> np.ndarray:
    """By stratum: what to add to the log odds, for the chances to sum to its number of cases."""
    cases, sizes = strata.cases, strata.sums(np.ones(len(scores)))
    even = np.log(cases / (sizes - cases))
    low = even - np.maximum.reduceat(scores, strata.starts)
    high = even - np.minimum.reduceat(scores, strata.starts)
    found = even - strata.sums(scores) / sizes
    for _ in range(200):
        chances = logistic(scores + found[strata.of_row])
        excess = strata.sums(chances) - cases
        if not (is_open := np.abs(excess) > 1e-10 * cases).any():
            break
        low, high = np.where(excess < 0, found, low), np.where(excess > 0, found, high)
        newton = found - excess / np.maximum(strata.sums(chances * (1 - chances)), 1e-100)
        inside = np.where((low < newton) & (newton < high), newton, (low + high) / 2)
        found = np.where(is_open, inside, found)
    return found


def _of_one_case(
    strata: Strata, x: np.ndarray, scores: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    scores = scores - np.maximum.reduceat(scores, strata.starts)[strata.of_row]
    odds = np.exp(scores)
    totals = strata.sums(odds)
    chances = odds / totals[strata.of_row]
    weighted = x * chances[:, None]
    means = strata.sums(weighted)
    log_likelihood = scores[strata.is_case].sum() - np.log(totals).sum()
    return log_likelihood, chances, weighted.T @ x - means.T @ means


def _of_several_cases(
    strata: Strata, x: np.ndarray, scores: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    """The exact likelihood, in time that grows with the rows and not with the cases too.

    Let each row be a case by its own coin, weighted so that the stratum's true number is the
    expected one. The chance of just that number is an integral over the sum's characteristic
    function. That function falls so fast that a few points give it to about ten digits.
    """
    scores = scores + intercepts(strata, scores)[strata.of_row]
    coins = logistic(scores)
    spread = np.sqrt(strata.sums(coins * (1 - coins)))
    circle = np.maximum(2 * _POINTS + 1, 2 * np.ceil(4 * spread) + 1)
    angles = 2 * np.pi * np.arange(_POINTS + 1) / circle[:, None]
    turned = coins[:, None] * np.exp(1j * angles)[strata.of_row]
    factors = turned + (1 - coins)[:, None]
    weights = np.multiply.reduceat(factors, strata.starts)
    weights *= np.exp(-1j * angles * strata.cases[:, None])
    weights[:, 1:] *= 2  # each of these points has a mirror image
    total = weights.real.sum(axis=1)
    weights /= total[:, None]
    shares = np.divide(turned, factors, out=turned)
    weighted = np.multiply(weights[strata.of_row], shares, out=factors)
    chances = weighted.real.sum(axis=1)
    variances = chances - np.einsum("ij,ij->i", weighted, shares).real
    information = (x * variances[:, None]).T @ x
    for own, start, end in zip(weights, strata.starts, [*strata.starts[1:], None], strict=True):
        sums = shares[start:end].T @ x[start:end] - chances[start:end] @ x[start:end]
        information += ((sums.T * own) @ sums).real
    alone = -np.logaddexp(0, np.where(strata.is_case, -scores, scores)).sum()
    return alone - np.log(total / circle).sum(), np.clip(chances, 0, 1), information
