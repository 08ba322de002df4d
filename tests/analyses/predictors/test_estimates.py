"""The estimator, on arrays."""

from itertools import combinations

import numpy as np
import pytest

from coevo_spark.analyses.predictors.checks import SHARES, ranking
from coevo_spark.analyses.predictors.estimates import fit
from coevo_spark.analyses.predictors.likelihood import Strata, evaluate
from coevo_spark.analyses.predictors.models import Model
from coevo_spark.analyses.predictors.sample import Sample
from coevo_spark.analyses.predictors.terms import Term

QUIT, LINK = Model("quit", None), Model("link", "trade")


def sample_of(x, is_case, size, node=None):
    rows = np.arange(len(x))
    node = rows if node is None else node
    ones = np.ones(len(x))
    return Sample(rows // size, rows // size, node, node, is_case, 0 * ones, ones, x, rows)


def fitted(sample, model=QUIT):
    names = "abcde"[: sample.x.shape[1]]
    terms = [Term("sent", name, index, name) for index, name in enumerate(names)]
    return fit(sample.informative(), model, terms)


def world(seed, rows=1200, terms=2):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, terms))
    return x, random.logistic(size=rows) < x[:, 0] - 1.5


@pytest.mark.parametrize("cases", [1, 2, 6, 11])
def test_the_likelihood_is_that_of_all_subsets(cases):
    random = np.random.default_rng(cases)
    x, offset, at_point = (
        random.normal(size=(12, 3)),
        random.normal(size=12),
        np.array([1, -2, 0.5]),
    )
    subsets = np.array([np.isin(range(12), one) for one in combinations(range(12), cases)])
    chances = np.exp(subsets @ (x @ at_point + offset))
    chances /= chances.sum()
    point = evaluate(Strata.of(np.zeros(12), subsets[0], offset), x, at_point)
    assert point.log_likelihood == pytest.approx(np.log(chances[0]))
    assert point.chances == pytest.approx(chances @ subsets)
    assert point.information == pytest.approx(np.cov((subsets @ x).T, aweights=chances, ddof=0))


@pytest.mark.parametrize("rows", [60, 300, 3000])
def test_a_large_stratum_has_the_likelihood_of_the_recursion(rows):
    x, is_case = world(0, rows)
    scores = x @ [0.8, 0.3]
    sums = np.r_[0.0, np.full(is_case.sum(), -np.inf)]
    for score in scores:
        sums[1:] = np.logaddexp(sums[1:], sums[:-1] + score)
    point = evaluate(Strata.of(np.zeros(rows), is_case, np.zeros(rows)), x, np.array([0.8, 0.3]))
    assert point.log_likelihood == pytest.approx(scores[is_case].sum() - sums[-1], abs=1e-7)


def test_the_same_people_again_and_again_add_no_certainty():
    x, is_case = world(1, 600)
    once = fitted(sample_of(x, is_case, 600)).rows[0]
    repeated = np.tile(x, (9, 1)), np.tile(is_case, 9), 600
    same, fresh = (
        fitted(sample_of(*repeated, node)).rows[0] for node in (np.arange(5400) % 600, None)
    )
    assert same["standard_error"] == pytest.approx(once["standard_error"], rel=0.1)
    assert fresh["standard_error"] == pytest.approx(once["standard_error"] / 3, rel=0.1)


def test_terms_that_repeat_others_or_never_vary_get_a_reason_and_change_nothing():
    x, is_case = world(2)
    by_stratum = np.arange(len(x)) // 100 * 0.1
    more = np.column_stack([x, 3 * x[:, 1], by_stratum, x[:, 0] - x[:, 1] + by_stratum])
    rows = fitted(sample_of(more, is_case, 100)).rows
    assert [row.get("reason") for row in rows[2:]] == [
        "the term repeats sent in b",
        "the term never varies between a case and its controls",
        "the term repeats sent in a and sent in b",
    ]
    assert rows[0] == pytest.approx(fitted(sample_of(x, is_case, 100)).rows[0])


@pytest.mark.parametrize("model", [QUIT, LINK])
@pytest.mark.parametrize("side", [True, False])
def test_a_term_that_only_cases_or_only_controls_have_gets_a_reason(model, side):
    x, is_case = world(3, 3000)
    if model is LINK:
        noisy = x[:, 0] + np.random.default_rng(0).gumbel(size=len(x))
        is_case = noisy == noisy.reshape(-1, 10).max(axis=1).repeat(10)
    x[:, 1] = (is_case == side) & (np.arange(len(x)) % 37 == 0)
    size = 10 if model is LINK else 100
    found = fitted(sample_of(x, is_case, size), model)
    assert found.rows[1] == {
        "reason": "the term separates cases from controls perfectly, so its odds ratio has no bound"
    }
    assert np.abs(found.for_scores).max() < 20
    # The other term is judged among the rows that are still open.
    rest = fitted(sample_of(x[:, :1], is_case, size).where(x[:, 1] == 0), model)
    assert found.rows[0]["estimate"] == pytest.approx(rest.rows[0]["estimate"], abs=1e-4)


def test_complete_separation_leaves_no_estimate():
    x, _ = world(4, terms=3)
    alone = fitted(sample_of(x, x[:, 0] > 1, 100)).rows
    assert "separates" in alone[0]["reason"]
    assert (
        alone[1] == alone[2] == {"reason": "the term has nothing left to explain beside sent in a"}
    )
    together = fitted(sample_of(x, x[:, 0] + x[:, 1] > 1, 100)).rows
    assert all(row["reason"].startswith("together with others") for row in together)


def test_too_few_cases_give_a_reason():
    x, is_case = world(5, 60)
    found = fitted(sample_of(x, is_case, 60))
    assert found.reason == f"too few cases: {is_case.sum()}, where 20 are needed"
    assert found.rows == [{"reason": found.reason}] * 2


def test_the_auc_compares_within_strata_and_counts_ties_half():
    scores = np.array([3, 2, 2, 1, 13, 12, 11, 10.0])
    sample = sample_of(scores[:, None], np.isin(range(8), [1, 4]), 4)
    auc, found = ranking(sample, scores)
    assert auc == pytest.approx((1.5 / 3 + 1) / 2)
    assert found[SHARES.index(0.5)] == pytest.approx((0.5 + 1) / 2)
    assert ranking(sample, 0 * scores) == (0.5, pytest.approx(SHARES))
