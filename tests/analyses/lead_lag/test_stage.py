"""From a run's links to the signals that the lead-lag test gets."""

from collections import Counter, defaultdict

import pytest

import coevo_spark as coevo
from coevo_spark.simulate.logs import write_world
from coevo_spark.simulate.world import World
from tests.reference.lead_lag import Pair
from tests.tables import rows


def test_a_whole_run_equals_the_reference_on_its_internal_links(spark, tmp_path):
    """The first day is incomplete, and revocations make new pairs differ from the change."""
    path = write_world(World(scale=0.02, weeks=3, leader="trade", revoked=0.5), tmp_path)
    trade = tmp_path / "trade.csv"
    lines = trade.read_text().splitlines(keepends=True)
    trade.write_text("".join(it for it in lines if "2006-01-01 0" not in it))
    keys = coevo.Study.from_toml(path).model_dump() | {"period": "1d", "start": None}
    result = coevo.run(coevo.Study(**keys), tmp_path / "out", spark, report=False)
    assert [it["complete"] for it in rows(result, "periods")] == [False] + [True] * 20

    series = defaultdict(lambda: defaultdict(Counter))
    for row in rows(result, "internal_links"):
        if (row["basis"], row["method"]) == ("trust", "cnm") and min(
            row["period"], row["links"]
        ) > 0:
            series[row["community"]][row["relation"]][row["period"] - 1] += row["links"]
    pair = Pair(*([dict(it[name]) for it in series.values()] for name in ("trust", "trade")), 20)
    found = [
        it for it in rows(result, "lag_profile") if (it["basis"], it["method"]) == ("trust", "cnm")
    ]
    expected = [pair.profile(lag, alpha=0.05)["correlation"] for lag in range(-4, 5)]
    assert [it["correlation"] for it in found] == pytest.approx(expected, rel=1e-9)
