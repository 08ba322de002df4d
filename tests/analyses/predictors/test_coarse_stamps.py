"""Stamps that hide the order of things must not let a term see past its outcome."""

from tests.logs import activity, day, run, state, write
from tests.tables import column, rows

PEOPLE = [f"p{index}" for index in range(6)]
RING = list(zip(PEOPLE, PEOPLE[1:] + PEOPLE[:1], strict=True))
MODELS = {"terms": ["forward"], "candidates": "all", "memory": "1y"}
DAYS = {"period": "1d", "start": day(0, 0), "end": day(16, 0), "predictors": MODELS}


def test_the_changes_after_a_skipped_snapshot_are_no_cases(spark, tmp_path):
    lists = [
        (*pair, day(number))
        for position, number in enumerate((0, 2, 4, 10, 12, 14))
        for pair in (RING[position], RING[position - 1], ("p0", "p3"))
    ]
    relations = {"tie": state(write(tmp_path, lists), snapshots=True)}
    result = run(tmp_path, spark, relations, **DAYS)
    for outcome in ("start", "end"):
        periods = column(result, "predictor_samples", "period", outcome=outcome, is_case=True)
        assert sorted(periods) == [2, 4, 12, 14]


def test_a_batch_of_links_counts_only_once_its_interval_is_over(spark, tmp_path):
    batches = [(*pair, day(4 * batch)) for batch in range(4) for pair in (RING[batch], RING[5])]
    # The first call lies within the interval of the batch that links its two people.
    calls = [(*RING[1], day(5, 3)), (*RING[1], day(9, 7)), (*RING[4], day(15, 1))]
    relations = {
        "mail": activity(write(tmp_path, batches)),
        "call": activity(write(tmp_path, calls)),
    }
    samples = rows(run(tmp_path, spark, relations, **DAYS), "predictor_samples")
    cases = [row for row in samples if row["of"] == "call" and row["is_case"]]
    assert {row["period"]: row["forward_mail"] for row in cases} == {5: 0, 9: 1, 15: 0}
