"""--resume gives a fresh run's result whichever key has changed, and redoes no more than needed."""

import copy
import functools
import random
import shutil
from datetime import timedelta
from typing import get_args

import pytest

import coevo_spark as coevo
from coevo_spark import CoevoError
from coevo_spark.communities.detect import detect
from coevo_spark.pipeline.run import open_run
from coevo_spark.pipeline.stages import STAGES
from coevo_spark.study import Groups, Relation, Study
from tests.logs import START, activity, day, write
from tests.tables import assert_same_results, rows

ALL = {stage.name for stage in STAGES}


def log(rng, count):
    for _ in range(count):
        group, moment = rng.randrange(24), START + timedelta(days=rng.random() * 112)
        ends = [f"n{group}-{node}" for node in rng.sample(range(5), 2)]
        others = [f"n{group}-{node}" for node in rng.sample(range(5), 2)]
        later = moment + timedelta(days=rng.random() * 60)
        stamps = [
            it.isoformat(timespec="seconds") for it in (moment, later, moment.replace(hour=0))
        ]
        yield ",".join([*ends, *others, *stamps, str(rng.randint(1, 3)), rng.choice("aabc")])


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("logs"), random.Random(0)
    header = "src,dst,from,to,time,end,day,amount,event"
    paths = {
        name: str(write(folder, "\n".join([header, *log(rng, count)]), f"{name}.csv"))
        for name, count in {"trust": 300, "trade": 1500, "other": 1400, "ally": 300}.items()
    }
    members = [
        f"g{node // 4},h{node // 6},n{node // 5}-{node % 5},n{node % 7}-1" for node in range(40)
    ]
    guilds = write(folder, "\n".join(["group,house,node,mentor", *members]))
    actions = {"action": "event", "grant": ["a"], "revoke": ["b"], "bad_rows": "skip"}
    return {
        "relations": {
            "trust": {"kind": "state", "path": paths["trust"], "until": "end"},
            "trade": {"kind": "activity", "path": paths["trade"]},
            "ally": {"kind": "state", "path": paths["ally"], "detect": False, **actions},
        },
        "groups": {"guilds": {"path": str(guilds)}},
        "communities": {"methods": ["cpm"]},
    }


@pytest.fixture(scope="module")
def first_with(keys, spark, tmp_path_factory):
    """The keys with an optional section, and their run."""

    @functools.cache
    def first(section):
        own = keys | ({section: OPTIONAL[section]} if section else {})
        return own, coevo.run(Study(**own), tmp_path_factory.mktemp("first"), spark, report=False)

    return first


OPTIONAL = {"tracking": {"relations": ["trade"]}, "predictors": {}}
READ_BY_TRACKING = ("communities.resolution", "communities.size_groups", "lead_lag.alpha")


# A change to each key. Where it makes a fresh run stop, a resumed one must stop too.
CHANGES = {
    "period": "14d",
    "timezone": "Asia/Tokyo",
    "start": day(14),
    "end": day(90),
    "id_case": "ignore",
    "separate_nodes": True,
    "seed": 1,
    "communities.methods": ["cnm"],
    "communities.k": 4,
    "communities.resolution": 2,
    "communities.size_groups": [3, 5],
    "communities.strategy": "driver",
    "events.thresholds": [0.5],
    "events.state_signal": "level",
    "lead_lag.max_lag": 1,
    "lead_lag.alpha": 0.5,
    "tie_profile.max_offset": 2,
    "tracking.every": 3,
    "tracking.window": 6,
    "tracking.method": "cnm",
    "tracking.min_links": 2,
    "tracking.relations": ["ally"],
    "predictors.memory": "3w",
    "predictors.silence": "1w",
    "predictors.terms": ["forward"],
    "predictors.candidates": "all",
    "defaults": {"directed": False},
    "attributes": {"path": "absent.csv", "columns": {"group": "category"}},
    "relations.trust.snapshots": True,
    "groups.guilds.group": "house",
    "groups.guilds.node": "mentor",
    "relations.trade.path": "other.csv",
    "relations.trade.table": "absent",
    "relations.trade.where": "amount > 1",
    "relations.trade.delimiter": ";",
    "relations.trade.columns": ["a", "b"],
    "relations.trade.encoding": "utf-16",
    "relations.trade.decimal": ",",
    "relations.trade.sheet": "first",
    "relations.ally.bad_rows": "fail",
    "relations.trade.kind": "state",
    "relations.trade.src": "from",
    "relations.trade.dst": "to",
    "relations.trade.time": "day",
    "relations.trade.directed": False,
    "relations.trade.min_links": 7,
    "relations.trade.detect": False,
    "relations.trust.detect_at": day(50),
    "relations.trade.weight": "amount",
    "relations.trust.until": None,
    "relations.trust.until_inclusive": True,
    "relations.ally.action": "amount",
    "relations.ally.grant": ["a", "c"],
    "relations.ally.revoke": ["b", "c"],
    "relations.trade.time_format": "epoch_s",
    "relations.trade.repeats": "drop",
    "relations.trade.split": "-",
    "relations.trade.gaps": [[day(20), day(30)]],
}
# The stages whose tables a change leaves as they are on disk.
UNTOUCHED = {
    "communities.strategy": ALL,
    "events.thresholds": ALL - {"events"},
    "lead_lag.max_lag": ALL - {"lead_lag"},
    "tie_profile.max_offset": ALL - {"tie_profile"},
    "events.state_signal": ALL - {"measure", "trends", "events", "lead_lag"},
    "seed": ALL - {"detect"},
    "period": {"graphs", "detect"},
    "id_case": ALL - {"read"},
}


def changed(keys, key):
    keys = section = copy.deepcopy(keys)
    *path, name = key.split(".")
    for part in path:
        section = section.setdefault(part, {})
    section[name] = CHANGES[key]
    if name == "snapshots":
        del section["until"]
    if name in ("path", "table"):
        other = keys["relations"]["trust"]["path"].replace("trust.csv", CHANGES[key])
        section["path"] = other if name == "path" else None
    return Study(**keys)


def outcome(study, out, spark, **options):
    try:
        return coevo.run(study, out, spark, report=False, **options)
    except CoevoError as error:
        return str(error)


def test_every_key_is_changed():
    expected = {*Relation.model_fields, *Groups.model_fields}
    for name, field in Study.model_fields.items():
        section = next(iter(get_args(field.annotation)), field.annotation)
        expected |= {*getattr(section, "model_fields", [name])} if name != "attributes" else {name}
    assert {key.split(".")[-1] for key in CHANGES} == expected - {"groups"}


@pytest.mark.parametrize(
    "key",
    [key if key in UNTOUCHED else pytest.param(key, marks=pytest.mark.slow) for key in CHANGES],
)
def test_resume_equals_a_fresh_run(key, first_with, spark, tmp_path):
    section = "tracking" if key in READ_BY_TRACKING else key.split(".")[0]
    keys, first = first_with(section if section in OPTIONAL else None)
    out = shutil.copytree(str(first.folder), tmp_path / "out")
    before = {file: file.stat().st_ino for file in out.glob("tables/**/*.parquet")}
    resumed = outcome(changed(keys, key), out, spark, resume=True)
    fresh = outcome(changed(keys, key), tmp_path / "fresh", spark)
    if isinstance(fresh, str):
        assert resumed == fresh
        return
    assert_same_results(resumed, fresh)
    assert rows(resumed, "rejected") == rows(fresh, "rejected")
    assert all(
        resumed.info[part] == fresh.info[part] for part in ("times", "notices", "group_rows")
    )

    def is_untouched(table):
        files = (out / "tables" / table.name).rglob("*.parquet")
        return all(before.get(file) == file.stat().st_ino for file in files)

    if key in UNTOUCHED:
        untouched = {stage.name for stage in STAGES if all(map(is_untouched, stage.tables))}
        assert untouched == UNTOUCHED[key]
    if key in ("events.thresholds", "lead_lag.max_lag"):
        assert set(resumed.info["reused"]) == UNTOUCHED[key]


def test_a_date_in_elapsed_time_is_refused_on_resume_too(spark, tmp_path):
    path = write(tmp_path, [("a", "b", 3600 * hour) for hour in range(120)])
    with open_run(Study(period="1d", relations={"a": activity(path)}), tmp_path / "out") as runner:
        runner.run([detect])
    study = Study(period="1d", relations={"a": activity(path, detect_at="2006-01-01")})
    with pytest.raises(CoevoError, match="detect_at is a date"):
        coevo.run(study, tmp_path / "out", spark, resume=True)


def test_a_period_with_spaces_is_the_same_period():
    assert Study(period=" 7 d ", relations={"a": activity()}).period == "7d"
