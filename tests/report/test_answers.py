"""The headlines on logs whose truth is known."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import coevo_spark as coevo
from coevo_spark.report.answer import leads_within
from coevo_spark.report.answers import answers
from coevo_spark.report.data import ReportData
from coevo_spark.report.selection import Selection
from tests.logs import activity, state
from tests.report import worlds

DATA = Path(__file__).parents[3] / "shared/data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="needs the public data")


def printed(result):
    """The answers in full, as if the printed summary had room for all."""
    found = answers(ReportData(result.stored, Selection.whole(result.stored)))
    return " ".join(
        text for question, one in found.items() for text in (question, one.headline, *one.details)
    )


@pytest.fixture(scope="module")
def echoes(spark, tmp_path_factory):
    """Random trust, and mail in groups that repeats half of the trades 20 minutes later."""
    trade = worlds.log(0, 8000, guilds=40, size=6)
    mail = trade.sample(frac=0.5, random_state=0)
    mail = mail.assign(src=mail.dst, dst=mail.src, time=mail.time + pd.Timedelta(minutes=20))
    frames = {"trust": worlds.log(1, 600, guilds=1, size=240), "trade": trade, "mail": mail}
    relations = {"trust": state(), "mail": activity(detect=False), "trade": activity()}
    return worlds.run(tmp_path_factory.mktemp("echoes"), spark, relations, frames)


def test_the_order_between_two_people_leads_with_its_time_scale(echoes):
    text = printed(echoes)
    lead = echoes.to_pandas("pair_lead").query("leader == 'trade'").iloc[0]
    assert (
        f"two people, trade links tend to come before mail links ({1 - lead.a_first:.1%} of cases "
        f"within 1 hour, against {1 - lead.expected:.0%} by chance)."
    ) in text
    assert text.count("Between the same two people") == text.count("not cause") == 1
    assert "typically by 20 minutes" in text
    assert text.index("Which comes first?") < text.index("Are the communities real?")
    assert 'within a period, so a lead may be shorter than one: try period = "1d"' in text


def test_a_lead_in_communities_stands_beside_the_reverse_order(demo):
    found = re.search(r"trust ties \(correlation (\S+), against (\S+) the other way", printed(demo))
    by_lag = demo.to_pandas("lag_profile").query("a == 'trust' and b == 'trade'")
    by_lag = by_lag.pivot(index=["basis", "method"], columns="lag", values="correlation").round(3)
    assert list(map(float, found.groups())) in by_lag[[-2, 2]].values.tolist()


def test_leads_that_find_no_room_are_counted():
    leads = ["a before b", "c before d", "e before f"]
    assert leads_within(99, "Here", leads) == "Here, a before b; c before d; e before f."
    assert leads_within(20, "Here", leads) == "Here, a before b. There are 2 more such leads."


def test_random_trust_is_not_said_to_hold_together(echoes):
    text = printed(echoes)
    assert (
        "The communities of trade (C" in text
        and "Those of trust are not shown to beat chance." in text
    )
    assert "But these communities are not shown to beat chance." in text
    assert (
        "trust (CNM) is not shown to beat chance" in echoes.plot("cohesion", basis="trust").notes[0]
    )


def test_the_figures_of_order_show_the_leaders_side(echoes):
    lead = echoes.to_pandas("pair_lead").query("leader == 'trade'").iloc[0]
    first = echoes.plot("pair_lead").data.iloc[0]
    assert (first.order, first.share) == ("trade links before mail links", 1 - lead.a_first)
    assert first.chance < first.low <= first.share
    stored = echoes.to_pandas("pair_order").query("a == 'mail' and steps > 0")
    drawn = echoes.plot("pair_order", pair=("trade", "mail")).data
    assert list(drawn.share) == list(1 - stored.sort_values("within_seconds").a_first)
    assert set(drawn.panel) == {first.order}


@pytest.mark.parametrize("name", ["connectivity", "overlap", "ratio"])
def test_curves_that_must_rise_say_so(name, echoes):
    notes = {basis: " ".join(echoes.plot(name, basis=basis).notes) for basis in ("trust", "trade")}
    assert "that rise is no finding" in notes["trust"] and "no finding" not in notes["trade"]


def test_sets_with_the_same_members_count_once(spark, tmp_path):
    rng = np.random.default_rng(0)
    pairs = [(f"{group}-{a}", f"{group}-{b}") for group in range(25) for a, b in ("ab", "bc", "ca")]
    frames = {}
    for name in ("trade", "mail"):
        frame = pd.DataFrame(pairs * 40, columns=["src", "dst"])
        seconds = pd.to_timedelta(rng.integers(112 * 86_400, size=len(frame)), unit="s")
        frames[name] = frame.assign(time=pd.Timestamp("2024-01-01") + seconds)
    result = worlds.run(tmp_path, spark, {name: activity() for name in frames}, frames)
    sets = result.to_pandas("sets")
    assert list(sets.same_as_basis) == [None, "trade", "trade", "trade"]
    assert "In communities, no lead was found in 1 test," in printed(result)


def test_too_few_communities_name_a_setting(spark, tmp_path):
    frames = {name: worlds.log(seed, 3000, guilds=3, size=40) for seed, name in enumerate("ab")}
    result = worlds.run(tmp_path, spark, {name: activity(min_links=1) for name in frames}, frames)
    assert "a with b, there are too few communities in a (CNM). Raise min_links (now 1)" in printed(
        result
    )


def test_random_communities_are_not_worth_splitting(spark, tmp_path):
    frames = {name: worlds.log(seed, 900, guilds=1, size=200) for seed, name in enumerate("ab")}
    result = worlds.run(tmp_path, spark, {name: activity(min_links=1) for name in frames}, frames)
    text = printed(result)
    assert "Nor are they shown to beat chance, so try [groups]" in text and "Raise" not in text


@needs_data
@pytest.mark.slow
def test_mathoverflows_answers_come_before_comments_on_them(spark, tmp_path):
    relations = {
        name: activity(
            DATA / f"mathoverflow/sx-mathoverflow-{name}.txt.gz", columns=["src", "dst", "time"]
        )
        for name in ("c2a", "a2q")
    }
    text = printed(coevo.run(coevo.Study(relations=relations), tmp_path, spark))
    assert (
        "a2q links tend to come before c2a links (98% of cases within 1 hour, against 50%" in text
    )
    assert "first in 98.4%" in text


@needs_data
@pytest.mark.slow
def test_travians_messages_come_before_trades(spark, tmp_path):
    text = printed(coevo.run(DATA / "travian/study.toml", tmp_path, spark))
    assert "message links tend to come before trade links (61% of cases within 1 hour" in text
    assert "Of all trade links, 24% follow a live alliance tie" in text
