import math
from copy import deepcopy

import pytest

from coevo_spark.report import predictions
from coevo_spark.report.answers.what_predicts import what_predicts
from coevo_spark.report.data import ReportData
from coevo_spark.report.predictions import NO_MODELS
from coevo_spark.report.selection import Selection
from coevo_spark.report.small_tables import rows_of
from tests.tables import rows


def answer(run):
    return what_predicts.build(ReportData(run, Selection.whole(run)))


@pytest.fixture
def with_one_finding(demo, monkeypatch):
    """The demo's answer if only these terms were shown to predict, each with a log odds of 1."""

    def answered(*wanted, inflation=()):
        found = rows(demo, "predictors")
        for row in found:
            key = row["outcome"], row["of"], row["term"], row["source"]
            row |= {"p_adjusted": 1.0, "inflation": 50.0 if key in inflation else 1.0}
            if key in wanted:
                row |= {"estimate": 1.0, "standard_error": 0.1 + wanted.index(key), "p_adjusted": 0}
        monkeypatch.setattr(
            predictions,
            "rows_of",
            lambda run, name: deepcopy(found) if name == "predictors" else rows_of(run, name),
        )
        return answer(demo.stored).headline

    return answered


def test_the_headline_tells_odds_from_chances_and_doubles_a_count(with_one_finding):
    assert with_one_finding(
        ("quit", None, "received", "trade"), ("start", "trust", "forward", "trade")
    ) == (
        "Someone who recently received one trade link, rather than none, has 2.0 times the odds of "
        "quitting. A person's next trust tie is 2.7 times as likely to go to someone to whom they "
        "recently sent a link in trade. This is prediction, not cause."
    )


def test_a_term_that_others_nearly_repeat_is_not_the_headline(with_one_finding):
    first, second = (("link", "trade", term, "trust") for term in ("forward", "backward"))
    assert "to whom they have a tie in trust" in with_one_finding(first, second)
    assert "who has a tie in trust to them" in with_one_finding(first, second, inflation=[first])


def test_no_finding_and_no_model_are_said(with_one_finding, short):
    assert with_one_finding().endswith("terms is shown to predict beyond chance.")
    assert answer(short.stored).headline == NO_MODELS


def test_the_forest_plot_has_the_tables_ratios_and_its_reasons(demo):
    figure = demo.plot("odds_ratios", model="start: trust")
    stored = {
        (row["term"], row["source"]): row
        for row in rows(demo, "predictors")
        if row["outcome"] == "start"
    }
    drawn = figure.data.set_index("term")
    assert drawn.low["trade: forward"] == pytest.approx(math.exp(stored["forward", "trade"]["low"]))
    assert drawn.ratio["trust: popularity ×2"] == pytest.approx(
        2 ** stored["popularity", "trust"]["estimate"]
    )
    assert any("forward in trust" in note and "never varies" in note for note in figure.notes)


def test_the_lift_curve_encloses_about_the_auc(demo):
    figure = demo.plot("lift", model="link: trade")
    curves = {name: own.set_index("top").found for name, own in figure.data.groupby("curve")}
    found = curves["all terms"]
    area = (found.rolling(2).mean() * found.index.to_series().diff()).sum()
    assert area == pytest.approx(float(figure.table["AUC"][0]), abs=0.02)
    assert list(curves["by chance"]) == list(found.index)
