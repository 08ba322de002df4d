"""The tables of whole runs."""

from pathlib import Path

import numpy as np
import pytest

import coevo_spark as coevo
from benchmarks.predictor_worlds import FEW, PLANTED, World, model_tables, study
from benchmarks.predictors import OWN_ACTIVITY, estimates, has_false_finding
from coevo_spark.analyses.predictors.terms import study_terms
from coevo_spark.model.relations import RelationInfo
from tests import logs

SOCIAL_EVOLUTION = Path(__file__).parents[4] / "shared/data/social_evolution"


@pytest.fixture(scope="module")
def planted(spark, tmp_path_factory):
    folder = tmp_path_factory.mktemp("planted")
    return model_tables(study(World(PLANTED), 0, folder), folder / "out", FEW, spark)


def test_planted_effects_are_recovered_from_a_sample(planted):
    found = planted["predictors"].dropna(subset="estimate").set_index(["outcome", "term", "source"])
    errors = (found.estimate - [PLANTED.get(key, 0) for key in found.index]) / found.standard_error
    assert set(found.index) > PLANTED.keys()
    assert errors.abs().max() < 3.5
    assert 0.6 < errors.std() < 1.3
    checks = planted["model_checks"]
    assert (checks.cases < 0.6 * checks.all_cases).sum() >= 3
    assert (checks.query("outcome in ('link', 'start')").auc > 0.6).all()


@pytest.mark.parametrize("outcome", ["link", "start", "end", "quit", "leave"])
def test_another_conditional_logit_finds_the_same_in_the_samples(planted, outcome):
    from statsmodels.discrete.conditional_models import ConditionalLogit

    ours = planted["predictors"].query("outcome == @outcome").dropna(subset="estimate")
    rows = planted["predictor_samples"].query("outcome == @outcome")
    rows = rows[rows.groupby("stratum").is_case.transform("nunique") == 2]
    theirs = ConditionalLogit(
        rows.is_case.astype(int), rows[ours.sample_column], groups=rows.stratum, offset=rows.offset
    )
    # The likelihood is concave, so its maximum is where it has no slope.
    assert np.abs(theirs.score(ours.estimate.to_numpy())).max() < 1e-3


def test_risks_are_probabilities_for_those_at_risk_after_the_log(planted):
    risks, checks = planted["risks"], planted["model_checks"].set_index("outcome")
    leave, quit = (risks.query("outcome == @one") for one in ("leave", "quit"))
    assert sorted(leave.node) == sorted(map(str, range(200)))
    assert leave.community.nunique() == 6
    assert quit.node.is_unique and 150 < len(quit) < 200
    for outcome, rows in (("leave", leave), ("quit", quit)):
        assert rows.risk.mean() == pytest.approx(checks.observed[outcome], rel=0.4)
        assert checks.predicted[outcome] == pytest.approx(checks.observed[outcome], rel=0.3)


def test_a_persons_own_activity_makes_no_other_term_a_predictor(spark):
    found = estimates(OWN_ACTIVITY, FEW, 0, spark).query("outcome != 'link'")
    assert not has_false_finding(found)
    assert found.query("outcome == 'quit' and truth != 0").p_value.item() < 0.01


@pytest.mark.skipif(not SOCIAL_EVOLUTION.exists(), reason="needs the public logs")
def test_the_published_fit_of_goldfish(tmp_path, spark):
    ends = {"src": "sender", "dst": "receiver"}
    keys = coevo.Study(
        relations={
            "friendship": logs.state(SOCIAL_EVOLUTION / "friendship.csv", **ends),
            "calls": logs.activity(SOCIAL_EVOLUTION / "calls.csv", **ends),
        },
        attributes={"path": SOCIAL_EVOLUTION / "actors.csv", "node": "label"}
        | {"columns": {"gradeType": "category", "floor": "category"}},
        predictors={
            "memory": "99999y",
            "candidates": "all",
            "terms": ["forward", "backward", "same"],
        },
    )
    found = model_tables(keys, tmp_path, spark=spark)["predictors"].query("outcome == 'link'")
    published = [1.28779, 0.68625, 4.42057, 0.27151, 0.69847, -0.28700]
    assert list(found.estimate) == pytest.approx(published, abs=0.01)
    assert set(found.cases) == {439}


def chat(days, people=6):
    return [
        (f"p{one}", f"p{(one + 1 + day % 2) % people}", logs.day(day, 1 + 3.1 * one))
        for day in days
        for one in range(people)
    ]


def test_unobserved_periods_and_the_end_of_the_log_hold_no_cases(tmp_path, spark):
    # One person stops for good before the gap, and one too near the end to tell.
    stops = {"p0": logs.day(3, 0), "p1": logs.day(15, 0)}
    rows = [row for row in chat([*range(8), *range(10, 16)]) if row[2] < stops.get(row[0], "3")]
    log = logs.activity(logs.write(tmp_path, rows), gaps=[[logs.day(8, 0), logs.day(10, 0)]])
    keys = coevo.Study(
        period="1d", end=logs.day(16, 0), relations={"chat": log}, predictors={"silence": "2d"}
    )
    samples = model_tables(keys, tmp_path / "out", spark=spark)["predictor_samples"]
    quits = samples.query("outcome == 'quit'")
    assert set(quits.period) == {*range(1, 7), *range(11, 15)}
    assert list(quits.query("is_case")[["node", "period"]].itertuples(index=False)) == [("p0", 3)]
    assert not {8, 9} & set(samples.period)


def test_outcomes_without_an_answer_say_why(tmp_path, spark):
    relations = {
        "chat": logs.activity(logs.write(tmp_path, chat(range(3)))),
        "kin": logs.state(logs.write(tmp_path, "src,dst\np0,p1\n"), time=False),
    }
    result = logs.run(tmp_path, spark, relations, period="1d", predictors={}, tracking={"every": 1})
    checks = result.to_pandas("model_checks").fillna({"of": ""}).set_index(["outcome", "of"])
    assert checks.reason["link", "chat"].startswith("too few cases")
    assert "shorten silence" in checks.reason["quit", ""]
    assert "detected in an activity" in checks.reason["leave", "chat"]
    assert ("start", "kin") not in checks.index
    found = result.to_pandas("predictors")
    assert found.reason.notna().all() and found.estimate.isna().all()
    assert result.table("predictor_samples").where("forward_chat = 1").count() > 0


def test_any_name_gives_a_plain_and_distinct_column():
    relations = [RelationInfo(name) for name in ("a b", "A-b", "交易", "`; --")]
    columns = [term.column for term in study_terms(relations, {}, [], ["sent"])]
    assert columns == ["sent_a_b", "sent_A_b_2", "sent_3", "sent_4"]


@pytest.mark.parametrize(
    ("terms", "told"), [("foward", "'foward' is no term"), ([], "at least one")]
)
def test_wrong_terms_are_refused(terms, told):
    with pytest.raises(coevo.CoevoError, match=told):
        coevo.Study(relations={"chat": logs.activity("chat.csv")}, predictors={"terms": terms})


def test_the_first_list_holds_no_start_and_the_list_before_is_known(tmp_path, spark):
    ring = [(f"p{one}", f"p{(one + 1) % 6}") for one in range(6)]
    lists = [ring, [*ring, ("p1", "p0")], [*ring, ("p1", "p0"), ("p0", "p3")]]
    rows = [(*tie, logs.day(7 * week)[:10]) for week, ties in enumerate(lists) for tie in ties]
    trust = logs.state(logs.write(tmp_path, rows), snapshots=True)
    keys = coevo.Study(relations={"trust": trust}, predictors={"candidates": "all"})
    samples = model_tables(keys, tmp_path / "out", spark=spark)["predictor_samples"]
    cases = samples.query("outcome == 'start' and is_case")[["node", "other", "backward_trust"]]
    assert cases.values.tolist() == [["p1", "p0", 1], ["p0", "p3", 0]]


def test_periods_without_a_case_lower_the_risk(tmp_path, spark):
    random = np.random.default_rng(0)
    rows = [
        (f"p{one}", f"p{(one + random.integers(1, 10)) % 10}", logs.day(day, 24 * random.random()))
        for day in range(120)
        for one in range(10)
        for _ in range(0 if day % 4 == 2 and one == day // 4 % 10 else random.integers(1, 3))
    ]
    chat = logs.activity(logs.write(tmp_path, rows))
    keys = coevo.Study(
        period="1d", relations={"chat": chat}, predictors={"silence": "1d", "terms": "received"}
    )
    risks = model_tables(keys, tmp_path / "out", spark=spark)["risks"]
    assert risks.risk.mean() == pytest.approx(30 / 1200, rel=0.3)
