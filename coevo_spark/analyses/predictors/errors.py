"""Standard errors that allow for the same people turning up again and again."""

import numpy as np

from coevo_spark.analyses.predictors.likelihood import Point, Strata
from coevo_spark.analyses.predictors.sample import Sample

_LEAST_FREEDOM, _MOST_FREEDOM = 2, 100_000


def clustered_errors(
    sample: Sample,
    strata: Strata,
    x: np.ndarray,
    best: Point,
    inverse: np.ndarray,
    weight: float,
    is_one_case: bool,
) -> tuple[np.ndarray, np.ndarray]:
    """By term: the standard error, and its degrees of freedom.

    The variance is the largest of three: the model's own, that with rows clustered by the sender
    or person, and that in which any two rows that share a person may depend on one another
    (Aronow, Samii and Assenova 2015). The freedom is the number of senders, or of receivers
    if that is lower, that the term's information is spread over, were they all alike, less one.
    """
    chances, residuals = best.chances, sample.is_case - best.chances
    spread = chances if is_one_case else chances * (1 - chances)
    influence = inverse.T @ strata.centred(x, spread).T  # by term, so that each one's rows adjoin
    people, ends = np.unique(np.concatenate([sample.node, sample.other]), return_inverse=True)
    node, other = ends.reshape(2, -1)
    pair_keys = np.minimum(node, other) * len(people) + np.maximum(node, other)
    pair = np.unique(pair_keys, return_inverse=True)[1]
    has_pairs = (node != other).any()

    def by_person(person: np.ndarray, values: np.ndarray) -> np.ndarray:
        return np.bincount(person, values, len(people))

    errors, freedom = np.zeros(x.shape[1]), np.zeros(x.shape[1], int)
    for index in range(x.shape[1]):
        scores = influence[index] * residuals
        senders = by_person(node, scores)
        variance = senders @ senders
        if has_pairs:
            both, pairs = senders + by_person(other, scores), np.bincount(pair, scores)
            variance = max(variance, both @ both - pairs @ pairs)
        information = influence[index] ** 2 * spread
        shares = (by_person(end, information) for end in (node, other))
        count = min(own.sum() ** 2 / max(own @ own, 1e-300) for own in shares)
        freedom[index] = np.clip(round(count) - 1, _LEAST_FREEDOM, _MOST_FREEDOM)
        variance *= 1 + 1 / freedom[index]
        errors[index] = np.sqrt(max(variance, inverse[index, index] / weight))
    return errors, freedom
