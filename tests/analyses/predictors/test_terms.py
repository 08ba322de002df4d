"""The cases, controls and terms."""

import random
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks.predictor_worlds import model_tables
from coevo_spark.analyses.predictors.limits import Limits
from tests.analyses.predictors.logs import as_study, random_log
from tests.reference import predictors as reference
from tests.reference.predictors import DAY

THIN = Limits(
    all_rows=0, events=60, contacts=2, go_betweens=1, ties=(9, 30), people=(9, 30), hub=20
)
KEYS = ["outcome", "of", "period", "node", "other", "is_case"]


def tables_of(log, folder, spark, limits=None, **keys):
    return model_tables(as_study(log, folder, **keys), folder / "out", limits, spark)


def in_order(frame):
    frame = frame.fillna({"of": "", "other": ""})
    terms = sorted(name for name in frame if "_" in name and name != "is_case")
    return frame[KEYS + terms].round(6).sort_values(KEYS + terms, ignore_index=True)


def expected_rows(log):
    """All rows, and the cases of each relation that have no candidate for a receiver."""
    found = {("quit", None): reference.quits(log), ("leave", "clans"): reference.leavings(log)}
    left_out = {}
    for name, relation in log.relations.items():
        strata = list(reference.choices(log, name))
        outcome = "link" if relation.kind == "activity" else "start"
        found[outcome, name] = [row for rows in strata for row in rows or ()]
        left_out[name] = strata.count(None) // (1 if relation.directed else 2)
        if outcome == "start":
            found["end", name] = reference.ends(log, name)
    rows = [row | {"outcome": key[0], "of": key[1]} for key, own in found.items() for row in own]
    return in_order(pd.DataFrame(rows)), left_out


ON_SPARK = [pytest.mark.each_engine, pytest.mark.spark35, pytest.mark.slow]


@pytest.mark.parametrize(
    ("seed", "all_compete", "busy"),
    [(0, False, 25), (1, True, 0), pytest.param(0, True, 25, marks=ON_SPARK)],
)
def test_few_cases_and_candidates_are_all_used(tmp_path, spark, seed, all_compete, busy):
    log = random_log(seed, all_compete=all_compete)
    tables = tables_of(log, tmp_path, spark, Limits(busy=busy))
    expected, left_out = expected_rows(log)
    samples = tables["predictor_samples"]
    pd.testing.assert_frame_equal(in_order(samples), expected, check_dtype=False)
    assert samples.groupby(["outcome", "of"], dropna=False).is_case.sum().min() > 5
    checks = tables["model_checks"].query("outcome in ('link', 'start')")
    assert dict(zip(checks.of, checks.left_out, strict=True)) == left_out
    assert any(left_out.values()) != all_compete


@pytest.fixture(scope="module")
def wide():
    return random_log(2, people=60, links=300)


@pytest.fixture(scope="module")
def sampled(wide, spark, tmp_path_factory):
    return tables_of(wide, tmp_path_factory.mktemp("sampled"), spark, THIN)


def test_a_sample_is_part_of_the_whole_and_its_offsets_stand_for_the_rest(
    wide, sampled, tmp_path, spark
):
    whole, part = (
        tables_of(wide, tmp_path, spark)["predictor_samples"],
        sampled["predictor_samples"],
    )
    assert len(part) < len(whole) / 5
    matched = in_order(part).merge(in_order(whole).drop_duplicates(), how="left", indicator=True)
    assert (matched["_merge"] == "both").all()
    # Controls that were drawn with a chance of a tenth stand for ten candidates each.
    links, all_links = (
        frame.query("outcome == 'link' and of == 'trade'") for frame in (part, whole)
    )
    controls = links.query("not is_case")
    estimated = np.exp(controls.offset).sum() / links.is_case.sum()
    assert estimated == pytest.approx((~all_links.is_case).sum() / all_links.is_case.sum(), rel=0.1)


def shuffled_with_strangers(log):
    """Ids that take no part change everyone's key."""
    relations = {
        name: replace(relation, rows=random.Random(0).sample(relation.rows, len(relation.rows)))
        for name, relation in log.relations.items()
    }
    strangers = {f"stranger {number}": (None, None) for number in range(700)}
    return replace(log, relations=relations, attributes=log.attributes | strangers)


def test_the_sample_follows_from_the_ids_and_the_seed_alone(wide, sampled, tmp_path, spark):
    again = tables_of(shuffled_with_strangers(wide), tmp_path / "again", spark, THIN)
    other = tables_of(wide, tmp_path / "other", spark, THIN, seed=1)
    first, second, third = (in_order(one["predictor_samples"]) for one in (sampled, again, other))
    pd.testing.assert_frame_equal(first, second)
    pd.testing.assert_frame_equal(sampled["predictors"], again["predictors"], atol=1e-6)
    assert not first.equals(third)


def test_later_links_change_no_earlier_term(tmp_path, spark):
    cut, log, future = 5 * DAY, random_log(3), random_log(4)
    relations = {
        name: replace(
            relation,
            rows=[row for row in relation.rows if row[2] < cut]
            + [row for row in future.relations[name].rows if row[2] >= cut],
        )
        for name, relation in log.relations.items()
    }
    found = [
        in_order(tables_of(one, tmp_path / name, spark)["predictor_samples"])
        for name, one in (("first", log), ("second", replace(log, relations=relations)))
    ]
    # The period that starts at the cut has other cases, but the same people at risk and terms.
    is_by_period = "outcome in ('end', 'quit', 'leave')"
    earlier = (rows.query(f"period < 5 or period == 5 and {is_by_period}") for rows in found)
    first, second = (in_order(rows.assign(is_case=False)) for rows in earlier)
    pd.testing.assert_frame_equal(first, second)
    assert set(first.outcome) == {"link", "start", "end", "quit", "leave"}
    assert first.filter(like="partners_quit").max().max() > 0
    assert not found[0].query("period > 5").equals(found[1].query("period > 5"))
