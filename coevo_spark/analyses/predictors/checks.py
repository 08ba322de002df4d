"""How well a model that was fitted on the earlier cases finds the later ones."""

from bisect import bisect_right
from typing import Any

import numpy as np

from coevo_spark.analyses.predictors.estimates import LEAST_CASES, scoring_coefficients
from coevo_spark.analyses.predictors.likelihood import intercepts, logistic
from coevo_spark.analyses.predictors.models import OF_PEOPLE, Model
from coevo_spark.analyses.predictors.sample import Sample
from coevo_spark.analyses.predictors.terms import Term

SHARES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)
_LEAST_LATER_CASES = 10

Row = dict[str, Any]


def check(sample: Sample, model: Model, terms: list[Term]) -> tuple[Row, list[Row]]:
    """The model's part of `model_checks`, and its rows of `lift`."""
    first, last = int(sample.time.min()), int(sample.time.max())
    is_later = sample.time > first + 2 * (last - first) // 3
    earlier, later = sample.where(~is_later), sample.where(is_later)
    if model.known and is_later.any():
        # Whether someone has quit shows only after the silence, which must not reach the scored.
        start = model.starts[later.stratum[0]]
        settled = [stratum for stratum, known in model.known.items() if known <= start]
        earlier = earlier.where(np.isin(earlier.stratum, settled))
    row: Row = {"later_cases": later.cases(model)}
    if earlier.cases(model) < LEAST_CASES or later.cases(model) < _LEAST_LATER_CASES:
        reason = (
            f"too few cases to score: {earlier.cases(model):,} in the first two thirds of the "
            f"time and {later.cases(model):,} after them"
        )
        return row | {"reason": reason}, []
    lift: list[Row] = [{"share": share} for share in SHARES]
    everything = list(range(len(terms)))
    own = [index for index in everything if _is_own(terms[index], model)]
    coefficients = scoring_coefficients(earlier, everything)
    for suffix, columns in (("", everything), ("_own", own)):
        if columns:
            used = coefficients if columns == everything else scoring_coefficients(earlier, columns)
            row[f"auc{suffix}"], found = ranking(later, later.x @ used)
            for point, share in zip(lift, found, strict=True):
                point[f"found{suffix}"] = share
    if model.outcome in OF_PEOPLE:
        whole, bands = _calibration(sample, is_later, model, sample.x @ coefficients)
        row |= whole
        lift = [point | band for point, band in zip(lift, bands, strict=True)]
    return row, lift


def ranking(sample: Sample, scores: np.ndarray) -> tuple[float, list[float]]:
    """The AUC, and the share of cases within each of `SHARES` from the top of their stratum."""
    cases, weights = sample.is_case, sample.stands_for
    above, equal = (share[cases] for share in _standing(sample, scores, weights * ~cases))
    auc = np.average(1 - above - equal / 2, weights=weights[cases])
    within = _within_shares(sample, scores)[:, cases]
    return float(auc), list(np.average(within, axis=1, weights=weights[cases]))


def _is_own(term: Term, model: Model) -> bool:
    return term.name == "sent" if model.outcome in OF_PEOPLE else term.relation == model.relation


def _standing(
    sample: Sample, scores: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """By row: the shares of its stratum's weight that score higher, and the same."""
    # Equal terms must tie, whatever the last bit of their products is.
    levels, level = np.unique(-scores.round(9), return_inverse=True)
    keys = sample.stratum.astype(np.int64) * len(levels) + level
    groups, group = np.unique(keys, return_inverse=True)
    equal = np.bincount(group, weights / np.bincount(sample.stratum, weights)[sample.stratum])
    before = np.cumsum(equal) - equal
    tops = np.searchsorted(groups, groups // len(levels) * len(levels))
    return (before - before[tops])[group], equal[group]


def _within_shares(sample: Sample, scores: np.ndarray) -> np.ndarray:
    """By share and row: how much of the row lies in that top share. Ties are spread evenly."""
    above, equal = _standing(sample, scores, sample.stands_for)
    return np.clip((np.array(SHARES)[:, None] - above) / equal, 0, 1)


def _calibration(
    sample: Sample, is_later: np.ndarray, model: Model, scores: np.ndarray
) -> tuple[Row, list[Row]]:
    """The mean risk beside the share of cases: in all, and between each two of `SHARES`.

    As in `risks`, a stratum takes the intercept of the last one whose outcome was known by then.
    """
    strata = sample.strata()
    numbers = sample.stratum[strata.starts]
    known = [model.known[number] for number in numbers]
    source = np.array([bisect_right(known, model.starts[number]) - 1 for number in numbers])
    risks = logistic(scores + intercepts(strata, scores + sample.offset)[source][strata.of_row])
    is_scored = is_later & (source >= 0)[strata.of_row]
    if not is_scored.any():
        return {}, [{} for _ in SHARES]
    later = sample.where(is_scored)

    def rates(weights: np.ndarray) -> Row:
        return {
            "predicted": np.average(risks[is_scored], weights=weights),
            "observed": np.average(later.is_case, weights=weights),
        }

    bands = np.diff(_within_shares(later, scores[is_scored]), axis=0, prepend=0)
    return rates(later.stands_for), [rates(band * later.stands_for) for band in bands]
