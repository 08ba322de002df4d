"""What `coevo check` foresees."""

from coevo_spark import Study
from coevo_spark.cli.check import describe
from coevo_spark.pipeline.run import open_run
from tests.logs import activity, cliques, day, state, write


def check(folder, spark, **keys):
    study = Study(communities={"methods": "cnm"}, **keys)
    with open_run(study, folder / "out", spark) as runner:
        return " ".join(describe(runner).split())


def test_a_thin_study(tmp_path, spark):
    rows = cliques(2, weeks=5)
    bad = write(tmp_path, [*rows, *[("a", "b", "soon")] * 5])
    roster = (
        f"group,node,since,until\ng,c0n0,{day(0)},{day(15)}\ng,c0n1,{day(8)},\ng,c0n2,{day(9)},\n"
    )
    shown = check(
        tmp_path,
        spark,
        relations={
            "trade": activity(write(tmp_path, rows)),
            "trust": state(write(tmp_path, [("c0n0", "c0n1", day(days)) for days in (1, 90)])),
            "chat": activity(bad, min_links=9, bad_rows="skip"),
        },
        groups={"guilds": {"path": write(tmp_path, roster), "time": "since", "until": "until"}},
        attributes={
            "path": write(tmp_path, "node,age\nc0n0,7\nc0n1,7\nc0n2,\n"),
            "columns": {"age": "number"},
        },
        tracking={"every": 4},
        predictors={"silence": "6w"},
    )
    for words in (
        "guilds: 1 groups of 3 people, dated, with 2 joins and 1 leaves",
        "age number 2 1",
        "chat skips 5 of its 35 rows",
        "1 rows of trust come after the last link",
        "No communities in chat",
        'period = "1d" would give',
        "it needs 20 communities in one set, and the most is 2.",
        "with every = 4 it has 1 whole step, and a test of change needs 4.",
        "every = 1 in [tracking] gives",
        "No model of who quits",
    ):
        assert words in shown


def test_a_study_with_enough_of_everything(tmp_path, spark):
    log = activity(write(tmp_path, cliques(20, weeks=18)))
    shown = check(tmp_path, spark, relations={"a": log, "b": log}, tracking={}, predictors={})
    assert not any(words in shown for words in ("No lead-lag", "Little to track", "No model"))
