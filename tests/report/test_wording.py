from itertools import combinations, product
from types import SimpleNamespace

import pytest

from coevo_spark.report.cautions import cautions
from coevo_spark.report.palette import colour_of
from coevo_spark.report.selection import Selection
from coevo_spark.report.words import number, percent, shown_names
from coevo_spark.study.limits import MAX_PERIODS, MAX_RELATIONS, MAX_THRESHOLDS

DATA = SimpleNamespace(
    study={"communities": {"k": 3, "size_groups": [3], "methods": ["cpm"]}},
    relations={
        "mail": {"kind": "activity", "min_links": 5},
        "trust": {"kind": "state", "min_links": 1},
    },
)
SOUND = {"basis": "mail", "method": "cpm", "nodes": 100, "largest": 50, "coverage": 0.25}


@pytest.mark.parametrize(
    ("change", "advice"),
    [
        ({}, None),
        ({"largest": 51}, "Raise k (now 3) or min_links (now 5)"),
        ({"largest": 51, "method": "cnm"}, "Raise min_links (now 5)"),
        ({"largest": 51, "basis": "trust"}, "Raise k (now 3)."),
        ({"largest": 51, "basis": "trust", "method": "cnm"}, "figures. Set an earlier detect_at."),
        ({"largest": 51, "basis": "teams", "coverage": None}, "Leave that group out"),
        ({"coverage": 0.24}, 'Lower min_links (now 5), or use the method "cnm"'),
        ({"coverage": 0.24, "method": "cnm"}, "the first of size_groups (now 3)"),
        ({"reason": "no pair", "coverage": None}, "is empty, since no pair. Lower min_links."),
        ({"reason": "no clique", "coverage": 0.0}, 'or use the method "cnm"'),
    ],
)
def test_a_poor_basis_names_the_setting_to_change(change, advice):
    found = cautions(DATA, SOUND | {"reason": None} | change)
    assert [advice in text for text in found] == ([True] if advice else [])


def test_rounding_never_turns_some_into_none_or_all():
    shares = [None, 0, 0.0001, 0.05, 0.5, 0.996, 0.99999, 1]
    assert " ".join(map(percent, shares)) == "– 0% <0.1% 5.0% 50% 99.6% >99.9% 100%"
    values = [None, 0.0, 1.5e-7, 0.99999, 12345, 123.4]
    assert " ".join(map(number, values)) == "– 0 1.5e-07 1.00 12,345 123"


def test_long_names_stay_short_and_distinct():
    shown = set(shown_names(["x" * 10_000 + end for end in "abc"]).values())
    assert len(shown) == 3 and max(map(len, shown)) < 50


def test_each_relation_has_a_colour_of_its_own():
    assert len(set(map(colour_of, range(MAX_RELATIONS)))) == MAX_RELATIONS


def test_the_largest_study_is_thinned_and_says_how():
    names = [str(index) for index in range(MAX_RELATIONS)]
    whole = Selection(
        relations=names,
        bases=names,
        size_groups=["all", *names],
        thresholds=[1 + index / 10 for index in range(MAX_THRESHOLDS)],
        pairs=list(combinations(names, 2)),
        ties=list(product(names[:15], names[15:])),
        periods=MAX_PERIODS,
        lags=201,
    )
    thinned = whole.within(200_000)
    assert thinned.bases and thinned._rows() <= 200_000
    assert "each point of a curve is the mean of 167 periods" in thinned.left_out_of(whole)
    assert f"{len(thinned.bases)} of the 30 choices of communities" in thinned.left_out_of(whole)[0]
