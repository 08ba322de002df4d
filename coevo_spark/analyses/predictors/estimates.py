"""One model's coefficients, or the reasons why it has none."""

from dataclasses import dataclass, field

import numpy as np

from coevo_spark.analyses.lead_lag.student import critical_value, upper_tail
from coevo_spark.analyses.predictors.errors import clustered_errors
from coevo_spark.analyses.predictors.likelihood import Strata, evaluate, maximise
from coevo_spark.analyses.predictors.models import OF_RECEIVERS, Model
from coevo_spark.analyses.predictors.sample import Sample
from coevo_spark.analyses.predictors.terms import Term

LEAST_CASES = 20
_CASES_PER_TERM = 3
_LEAST_OWN_SHARE = 1e-7
"""Of a term's variance, what the terms before it must leave unexplained."""
_MOST_INFLATION = 1e5
"""A variance that has grown so much on the way to the maximum is on its way to infinity."""
_WEAK_PENALTY = 0.1


@dataclass(frozen=True)
class Fit:
    rows: list[dict[str, object]]
    """By term: its part of `predictors`."""
    reason: str | None = None
    """Why the whole model has no estimates."""
    for_scores: np.ndarray = field(default_factory=lambda: np.zeros(0))
    """By term: finite coefficients that suit a prediction."""
    unbounded: np.ndarray = field(default_factory=lambda: np.zeros(0))
    """By term: where those that separate had got to, and 0 for the others."""


def fit(sample: Sample, model: Model, terms: list[Term]) -> Fit:
    """`sample` has informative strata only."""
    if not terms:
        return Fit([], "no term of [predictors] applies to this outcome")
    if reason := _too_few(sample.cases(model), LEAST_CASES):
        return Fit([{"reason": reason} for _ in terms], reason)
    strata = sample.strata()
    x, scale = _standardised(strata, sample.x)
    reasons = _redundant(x, terms)
    used = [index for index in range(len(terms)) if index not in reasons]
    reason = _too_few(sample.cases(model), _CASES_PER_TERM * len(used))
    if reason or not used:
        rows = [{"reason": reason or reasons[index]} for index in range(len(terms))]
        return Fit(list(map(dict, rows)), reason or "no term varies")

    x = np.asfortranarray(x[:, used])
    start = evaluate(strata, x, np.zeros(len(used)))
    best = maximise(strata, x, start)
    inverse = _inverse(best.information)
    is_unbounded = np.diag(inverse) > _MOST_INFLATION * np.diag(_inverse(start.information))
    is_unbounded |= best.log_likelihood > np.log(0.5)  # then every case is above all its controls
    errors, freedom = clustered_errors(
        sample, strata, x, best, inverse, model.weight, model.outcome in OF_RECEIVERS
    )
    alone = [
        used[place] for place in np.flatnonzero(is_unbounded) if _separates(strata, x[:, place])
    ]
    found: dict[int, dict[str, object]] = {index: {"reason": why} for index, why in reasons.items()}
    for place, index in enumerate(used):
        if is_unbounded[place]:
            found[index] = {"reason": _why_unbounded(index, alone, terms)}
        else:
            estimate, error = best.coefficients[place], errors[place]
            found[index] = _tested(estimate / scale[index], error / scale[index], freedom[place])
            found[index]["inflation"] = inverse[place, place] * best.information[place, place]
    tamed = maximise(strata, x, start, _WEAK_PENALTY) if is_unbounded.any() else best
    for_scores, unbounded = np.zeros((2, len(terms)))
    for_scores[used], unbounded[used] = tamed.coefficients, best.coefficients * is_unbounded
    return Fit(
        [found[index] for index in sorted(found)], None, for_scores / scale, unbounded / scale
    )


def scoring_coefficients(sample: Sample, columns: list[int]) -> np.ndarray:
    """By term, and 0 outside `columns`. A weak penalty keeps them finite, whatever the terms."""
    strata = sample.strata()
    x, scale = _standardised(strata, sample.x[:, columns])
    best = maximise(strata, x, evaluate(strata, x, np.zeros(len(columns))), _WEAK_PENALTY)
    coefficients = np.zeros(sample.x.shape[1])
    coefficients[columns] = best.coefficients / scale
    return coefficients


def _too_few(cases: int, least: int) -> str | None:
    return f"too few cases: {cases}, where {least} are needed" if cases < least else None


def _standardised(strata: Strata, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # Taking off a stratum's first row leaves exact zeros where a term does not vary.
    x = strata.centred(x - x[strata.starts][strata.of_row], np.ones(len(x)))
    scale = np.sqrt(np.einsum("ij,ij->j", x, x) / len(x))
    scale[scale == 0] = 1
    # With few terms and many rows, all that follows is faster along columns.
    return np.divide(x, scale, order="F"), scale


def _redundant(x: np.ndarray, terms: list[Term]) -> dict[int, str]:
    """The reasons of the terms that add nothing to those before them, by position."""
    products, reasons = x.T @ x / len(x), {}
    kept: list[int] = []
    for index in range(len(terms)):
        if not products[index, index]:
            reasons[index] = "the term never varies between a case and its controls"
            continue
        weights = np.linalg.solve(products[np.ix_(kept, kept)], products[kept, index])
        if products[index, index] - weights @ products[kept, index] > _LEAST_OWN_SHARE:
            kept.append(index)
        else:
            same = [terms[kept[place]] for place in np.flatnonzero(np.abs(weights) > 1e-3)]
            reasons[index] = f"the term repeats {_listed(same)}"
    return reasons


def _inverse(information: np.ndarray) -> np.ndarray:
    values, vectors = np.linalg.eigh(information)
    return (vectors / np.maximum(values, 1e-12)) @ vectors.T


def _separates(strata: Strata, x: np.ndarray) -> bool:
    """Whether no control ever lies above a case of its stratum, or none below."""

    def is_never_above(values: np.ndarray) -> bool:
        cases = np.minimum.reduceat(np.where(strata.is_case, values, np.inf), strata.starts)
        return bool((strata.is_case | (values <= cases[strata.of_row])).all())

    return is_never_above(x) or is_never_above(-x)


def _why_unbounded(index: int, alone: list[int], terms: list[Term]) -> str:
    if index in alone:
        return "the term separates cases from controls perfectly, so its odds ratio has no bound"
    if alone:
        return (
            f"the term has nothing left to explain beside {_listed([terms[one] for one in alone])}"
        )
    return "together with others, the term separates cases from controls perfectly"


def _listed(terms: list[Term]) -> str:
    return " and ".join(f"{term.name} in {term.source}" for term in terms)


def _tested(estimate: float, error: float, freedom: int) -> dict[str, object]:
    margin = critical_value(0.025, int(freedom)) * error
    return {
        "estimate": estimate,
        "standard_error": error,
        "low": estimate - margin,
        "high": estimate + margin,
        "p_value": 2 * upper_tail(abs(estimate) / error, int(freedom)),
    }
