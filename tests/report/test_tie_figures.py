import re

import pytest

from tests.logs import activity, day, run, state, write
from tests.report.test_figures import texts_of


def small(folder, spark, grants, trades, days=16):
    trust, trade = write(folder, grants), write(folder, trades)
    relations = {"trust": state(trust, detect=False), "trade": activity(trade, detect=False)}
    return run(folder, spark, relations, period="1d", start=day(0, 0), end=day(days, 0))


def daily(a, b, days=16):
    return [(a, b, day(period)) for period in range(days)]


def test_the_overlap_stands_beside_chance_and_its_table_counts_each_link_once(demo):
    figure, stored = demo.plot("network_overlap"), demo.to_pandas("network_overlap")
    stored = stored.query("activity == 'trade'").sort_values("period")
    for curve, name in (("observed", "undirected"), ("by chance", "expected")):
        assert list(figure.data[figure.data.curve == curve].share) == list(stored[name])
    pooled = (stored.undirected * stored.links).sum() / stored.links.sum()
    assert float(figure.table["Either direction"][0][:-1]) == pytest.approx(100 * pooled, abs=0.5)


def test_the_overlap_breaks_off_in_a_gap_and_gives_its_reason(patchy):
    shares = patchy.plot("network_overlap", pair=("mail", "friend")).data
    assert set(shares[shares.share.isna()].period) == {9, 10}
    apart = patchy.plot("network_overlap", pair=("apart", "friend"))
    assert apart.data.empty and apart.table.empty and "shares no node" in apart.notes[0]


def test_the_profile_draws_the_ratio_on_a_log_scale_and_lists_the_rates(demo):
    figure = demo.plot("tie_profile", pair=("trade", "trust"))
    stored = (
        demo.to_pandas("tie_profile")
        .query("activity == 'trade' and change == 'start'")
        .sort_values("offset")
    )
    drawn = figure.data.query("change == 'start'")
    assert list(drawn["dot"]) == list(stored.ratio) and list(drawn.top) == list(stored.ratio_high)
    assert "for a log scale" in figure.to_svg()
    assert list(figure.table["Links per pair"][:9].astype(float)) == pytest.approx(
        list(stored.rate), rel=0.01
    )


def test_a_long_axis_of_ratios_has_a_tick_at_each_power_of_ten(demo):
    figure = demo.plot("tie_profile")
    for row, dot in zip(figure.spec["datasets"]["rows"], (0.0004, 900), strict=False):
        row["dot"] = dot
    assert {"0.001", "0.01", "0.1", "10", "100"} <= texts_of(figure.to_svg())


def test_snapshots_widen_the_band_and_a_ratio_of_zero_is_drawn(spark, tmp_path):
    grants = [(f"a{pair}", f"b{pair}", day(pair // 2)) for pair in range(32)]
    trades = daily("a31", "b31") + [(a, b, time) for a, b, time in grants]
    figure = small(tmp_path, spark, grants, trades).plot("tie_profile")
    assert list(figure.table.Order) == ["before"] * 3 + ["order unknown"] * 3 + ["after"] * 3
    svg = figure.to_svg()
    assert "order unknown" in texts_of(svg) and "right: 1.5" in svg
    assert len(re.findall('aria-label="[^"]*ratio: 0;', svg)) == 8 and "NaN" not in svg


def test_a_profile_without_controls_gives_its_rates(spark, tmp_path):
    figure = small(tmp_path, spark, [("a", "b", day(8))], daily("a", "b")).plot("tie_profile")
    assert set(figure.table["Links per pair"]) == {"1.00"} and "No pair is comp" in figure.notes[0]
    assert "NaN" not in figure.to_svg()


@pytest.mark.parametrize(
    ("days", "reason"),
    [(3, "needs 4 complete periods, and the study has 3"), (16, "no tie of trust starts or ends")],
)
def test_a_pair_without_rows_gets_its_own_reason(days, reason, spark, tmp_path):
    result = small(tmp_path, spark, [("a", "b", day(1))], daily("a", "b", days), days)
    [note] = result.plot("tie_profile").notes
    assert reason in note
